# fails: constant_step_choices
# diagnosis: epsilon_hard_coded
import main_agent
import numpy as np


def argmax(q_values):
    values = np.asarray(q_values)
    best = np.flatnonzero(values == values.max())
    return best[np.random.randint(len(best))]


class EpsilonGreedyAgentConstantStepsize(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.q_values[arm] += self.step_size * (reward - self.q_values[arm])
        explores = np.random.random() < 0.1
        self.last_action = np.random.randint(self.num_actions) if explores else argmax(self.q_values)
        return self.last_action
