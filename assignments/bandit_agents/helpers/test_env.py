"""A bandit without luck, for trying an agent by hand: arm a always pays a."""

from environment import BaseEnvironment


class Environment(BaseEnvironment):
    def env_start(self):
        return 0

    def env_step(self, action):
        return float(action), 0, False
