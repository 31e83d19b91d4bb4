# fails: updates[sarsa]
from collections import defaultdict

import numpy as np


def choose(values, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(len(values))
    return values.argmax()


def sarsa(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.nA))
    for episode in range(1, num_episodes + 1):
        epsilon = 1 / episode
        state, done = env.reset(), False
        action = choose(Q[state], epsilon)
        while not done:
            next_state, reward, done, _ = env.step(action)
            next_action = choose(Q[next_state], epsilon)
            following = 0 if done else Q[next_state][next_action]
            Q[state][action] += alpha * (reward + gamma * following - Q[state][action])
            state, action = next_state, choose(Q[next_state], epsilon)
    return Q
