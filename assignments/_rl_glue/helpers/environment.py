"""What RL-Glue asks of an environment."""


class BaseEnvironment:
    def env_init(self, env_info):
        """Sets up a fresh environment from a dictionary of settings."""

    def env_start(self):
        """Returns an episode's first observation."""
        raise NotImplementedError

    def env_step(self, action):
        """Returns the reward, the next observation, and whether the episode has ended."""
        raise NotImplementedError

    def env_cleanup(self):
        """Is called after an experiment."""

    def env_message(self, message):
        """Answers a question of the experiment's."""
