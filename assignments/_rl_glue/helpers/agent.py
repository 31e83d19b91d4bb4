"""What RL-Glue asks of an agent."""


class BaseAgent:
    def agent_init(self, agent_info):
        """Sets up a fresh agent from a dictionary of settings."""
        raise NotImplementedError

    def agent_start(self, observation):
        """Returns an episode's first action."""
        raise NotImplementedError

    def agent_step(self, reward, observation):
        """Learns from the last action's reward, and returns the next action."""
        raise NotImplementedError

    def agent_end(self, reward):
        """Learns from the reward that ended the episode."""
        raise NotImplementedError

    def agent_cleanup(self):
        """Is called after an experiment."""

    def agent_message(self, message):
        """Answers a question of the experiment's."""
