import main_agent
import numpy as np


def argmax(q_values):
    values = np.asarray(q_values)
    best = np.flatnonzero(values == values.max())
    return best[np.random.randint(len(best))]


class GreedyAgent(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.arm_count[arm] += 1
        self.q_values[arm] += (reward - self.q_values[arm]) / self.arm_count[arm]
        self.last_action = argmax(self.q_values)
        return self.last_action


class EpsilonGreedyAgent(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.arm_count[arm] += 1
        self.q_values[arm] += (reward - self.q_values[arm]) / self.arm_count[arm]
        explores = np.random.random() < self.epsilon
        self.last_action = np.random.randint(self.num_actions) if explores else argmax(self.q_values)
        return self.last_action


class EpsilonGreedyAgentConstantStepsize(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.q_values[arm] += self.step_size * (reward - self.q_values[arm])
        explores = np.random.random() < self.epsilon
        self.last_action = np.random.randint(self.num_actions) if explores else argmax(self.q_values)
        return self.last_action
