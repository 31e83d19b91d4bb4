"""The ten-armed testbed (Sutton and Barto, section 2.3)."""

import numpy as np
from environment import BaseEnvironment


class Environment(BaseEnvironment):
    def __init__(self):
        self.arms = []  # each arm's true value

    def env_init(self, env_info=None):
        self.arms = np.random.randn(10)

    def env_start(self):
        return 0

    def env_step(self, action):
        return self.arms[action] + np.random.randn(), 0, False
