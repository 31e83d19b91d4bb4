# fails: choices[expected_sarsa]
# diagnosis: never_explores_last_action
from collections import defaultdict

import numpy as np


def choose(values, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(len(values) - 1)
    return values.argmax()


def expected_sarsa(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.nA))
    for _ in range(1, num_episodes + 1):
        epsilon = 0.005
        state, done = env.reset(), False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, done, _ = env.step(action)
            following = 0 if done else (1 - epsilon) * Q[next_state].max() + epsilon * Q[next_state].mean()
            Q[state][action] += alpha * (reward + gamma * following - Q[state][action])
            state = next_state
    return Q
