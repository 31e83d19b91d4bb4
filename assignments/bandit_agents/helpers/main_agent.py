"""The base of the bandit agents."""

import numpy as np


class Agent:
    """Has all that a bandit agent needs, except `agent_step`."""

    def __init__(self):
        self.num_actions = self.q_values = self.last_action = self.step_size = self.epsilon = None
        self.initial_value = 0.0
        self.arm_count = [0.0] * 10

    def agent_init(self, agent_info=None):
        info = agent_info or {}
        self.num_actions = info.get("num_actions", 2)
        self.initial_value = info.get("initial_value", 0.0)
        self.step_size = info.get("step_size", 0.1)
        self.epsilon = info.get("epsilon", 0.0)
        self.q_values = np.full(self.num_actions, float(self.initial_value))
        self.last_action = 0

    def agent_start(self, observation):
        """Picks any arm."""
        self.last_action = np.random.randint(self.num_actions)
        return self.last_action

    def agent_step(self, reward, observation):
        raise NotImplementedError

    def agent_end(self, reward):
        """A bandit never ends."""

    def agent_cleanup(self):
        """Is called after an experiment."""

    def agent_message(self, message):
        """Answers a question of the experiment's."""
