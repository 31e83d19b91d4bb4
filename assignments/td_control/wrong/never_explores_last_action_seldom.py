# fails: choices[sarsa]
# diagnosis: never_explores_last_action
from collections import defaultdict

import numpy as np


def choose(values, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(len(values) - 1)
    return values.argmax()


def sarsa(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.nA))
    for _ in range(1, num_episodes + 1):
        epsilon = 0.02
        state, done = env.reset(), False
        action = choose(Q[state], epsilon)
        while not done:
            next_state, reward, done, _ = env.step(action)
            next_action = choose(Q[next_state], epsilon)
            following = 0 if done else Q[next_state][next_action]
            Q[state][action] += alpha * (reward + gamma * following - Q[state][action])
            state, action = next_state, next_action
    return Q
