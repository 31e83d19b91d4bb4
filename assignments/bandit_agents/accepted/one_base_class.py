"""Python's own generator, sums in place of running means, and ties to the first arm."""

import random

from main_agent import Agent


def argmax(q_values):
    return max(range(len(q_values)), key=lambda arm: (q_values[arm], random.random()))


class EpsilonGreedyAgent(Agent):
    def __init__(self, verbose=True):
        super().__init__()
        self.sums = [0.0] * 10
        self.verbose = verbose

    def learn(self, arm, reward):
        self.sums[arm] += reward
        self.arm_count[arm] += 1
        self.q_values[arm] = self.sums[arm] / self.arm_count[arm]

    def explores(self):
        return random.random() < self.epsilon

    def agent_step(self, r, obs):
        self.learn(self.last_action, r)
        self.last_action = random.randrange(10) if self.explores() else int(self.q_values.argmax())
        if self.verbose:
            print(self.last_action)
        return self.last_action


class GreedyAgent(EpsilonGreedyAgent):
    def explores(self):
        return False


class EpsilonGreedyAgentConstantStepsize(EpsilonGreedyAgent):
    def learn(self, arm, reward):
        self.q_values = self.q_values.astype("float32")
        self.q_values[arm] = (1 - self.step_size) * self.q_values[arm] + self.step_size * reward
