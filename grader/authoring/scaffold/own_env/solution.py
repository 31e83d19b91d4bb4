import argparse

import gymnasium as gym
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", default=5000, type=int)
parser.add_argument("--alpha", default=0.1, type=float)
parser.add_argument("--gamma", default=0.95, type=float)
parser.add_argument("--epsilon", default=0.5, type=float)


def main(args):
    env = gym.make("FrozenLake-v1")
    q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(args.episodes):
        state, over = env.reset()[0], False
        while not over:
            action = env.action_space.sample() if np.random.random() < args.epsilon else q[state].argmax()
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward if terminated else reward + args.gamma * q[next_state].max()
            q[state, action] += args.alpha * (target - q[state, action])
            state, over = next_state, terminated or truncated
    return q
