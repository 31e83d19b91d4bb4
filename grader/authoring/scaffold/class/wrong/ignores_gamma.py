# diagnosis: ignores_gamma
import numpy as np


class Agent:
    def __init__(self, states, actions, alpha, gamma, epsilon):
        self.q = np.zeros((states, actions))
        self.actions, self.alpha, self.gamma, self.epsilon = actions, alpha, gamma, epsilon

    def act(self, state):
        return np.random.randint(self.actions) if np.random.random() < self.epsilon else self.q[state].argmax()

    def update(self, state, action, reward, next_state, done):
        target = reward if done else reward + self.q[next_state].max()
        self.q[state, action] += self.alpha * (target - self.q[state, action])
