# fails: choices[q_learning]
# diagnosis: random_first_action
import agent
import numpy as np


class TabularAgent(agent.BaseAgent):
    def agent_init(self, info):
        self.num_actions = info["num_actions"]
        self.epsilon = info["epsilon"]
        self.step_size = info["step_size"]
        self.discount = info["discount"]
        self.rand_generator = np.random.RandomState(info["seed"])
        self.q = np.zeros((info["num_states"], self.num_actions))

    def choose(self, state):
        if self.rand_generator.rand() < self.epsilon:
            return self.rand_generator.randint(self.num_actions)
        best = np.flatnonzero(self.q[state] == self.q[state].max())
        return best[self.rand_generator.randint(len(best))]

    def update(self, target):
        self.q[self.last] += self.step_size * (target - self.q[self.last])

    def agent_start(self, state):
        action = self.rand_generator.randint(self.num_actions)
        self.last = state, action
        return action

    def agent_step(self, reward, state):
        action = self.choose(state)
        self.update(reward + self.discount * self.value(state))
        self.last = state, action
        return action

    def agent_end(self, reward):
        self.update(reward)


class QLearningAgent(TabularAgent):
    def value(self, state):
        return self.q[state].max()
