"""It also keeps float32 values, and draws from a list of probabilities."""

import numpy as np
from agent import BaseAgent


class ExpectedSarsaAgent(BaseAgent):
    def agent_init(self, settings):
        self.settings = settings
        self.q = np.zeros((settings["num_states"], settings["num_actions"]), np.float32)
        self.rng = np.random.default_rng(settings["seed"])

    def policy(self, s, epsilon):
        best = self.q[s] == self.q[s].max()
        return epsilon / len(best) + (1 - epsilon) * best / best.sum()

    def target_policy(self, s):
        return self.policy(s, self.settings["epsilon"])

    def agent_start(self, s):
        self.s, self.a = s, self.rng.choice(self.q.shape[1], p=self.policy(s, self.settings["epsilon"]))
        return self.a

    def agent_step(self, r, s):
        self.agent_end(r + self.settings["discount"] * self.target_policy(s) @ self.q[s])
        return self.agent_start(s)

    def agent_end(self, r):
        self.q[self.s, self.a] += self.settings["step_size"] * (r - self.q[self.s, self.a])


class QLearningAgent(ExpectedSarsaAgent):
    def target_policy(self, s):
        return self.policy(s, 0)
