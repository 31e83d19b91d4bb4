# fails: epsilon_greedy_choices
# diagnosis: never_explores_last_arm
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
        self.last_action = np.random.randint(self.num_actions - 1) if explores else argmax(self.q_values)
        return self.last_action
