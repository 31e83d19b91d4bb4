"""Lets an agent play in an environment."""


class RLGlue:
    def __init__(self, env_class, agent_class):
        self.environment = env_class()
        self.agent = agent_class()
        self.last_action = None
        self.total_reward = 0.0
        self.num_steps = self.num_episodes = 0

    def rl_init(self, agent_init_info=None, env_init_info=None):
        self.environment.env_init(env_init_info or {})
        self.agent.agent_init(agent_init_info or {})
        self.total_reward = 0.0
        self.num_steps = self.num_episodes = 0

    def rl_start(self, agent_start_info=None, env_start_info=None):
        """Begins an episode. Returns its first observation and action."""
        self.total_reward, self.num_steps = 0.0, 1
        observation = self.environment.env_start()
        self.last_action = self.agent.agent_start(observation)
        return observation, self.last_action

    def rl_step(self):
        """Plays a step. Returns its reward, the next observation and action, and whether the episode has ended."""
        reward, observation, ended = self.environment.env_step(self.last_action)
        self.total_reward += reward
        if ended:
            self.num_episodes += 1
            self.agent.agent_end(reward)
            return reward, observation, None, True
        self.num_steps += 1
        self.last_action = self.agent.agent_step(reward, observation)
        return reward, observation, self.last_action, False

    def rl_episode(self, max_steps_this_episode):
        """Plays an episode, of any length if the limit is 0. Returns whether it ended."""
        self.rl_start()
        while not max_steps_this_episode or self.num_steps < max_steps_this_episode:
            if self.rl_step()[3]:
                return True
        return False

    def rl_return(self):
        return self.total_reward

    def rl_num_steps(self):
        return self.num_steps

    def rl_num_episodes(self):
        return self.num_episodes

    def rl_agent_message(self, message):
        return self.agent.agent_message(message)

    def rl_env_message(self, message):
        return self.environment.env_message(message)

    def rl_cleanup(self):
        self.environment.env_cleanup()
        self.agent.agent_cleanup()
