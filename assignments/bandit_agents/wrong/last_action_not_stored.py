# fails: greedy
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
        return argmax(self.q_values)
