# fails: epsilon_greedy_choices
import main_agent
import numpy as np


def argmax(q_values):
    values = np.asarray(q_values)
    best = np.flatnonzero(values == values.max())
    return best[np.random.randint(len(best))]


class EpsilonGreedyAgent(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.arm_count[arm] += 1
        self.q_values[arm] += (reward - self.q_values[arm]) / self.arm_count[arm]
        explores = np.random.random() < self.epsilon
        best = argmax(self.q_values)
        self.last_action = (best + np.random.randint(1, 10)) % 10 if explores else best
        return self.last_action
