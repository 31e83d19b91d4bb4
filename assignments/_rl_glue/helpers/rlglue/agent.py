from agent import BaseAgent as BaseAgent
