# fails: updates[expected_sarsa]
# diagnosis: expectation_with_other_epsilon
from collections import defaultdict

import numpy as np


def choose(values, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(len(values))
    return values.argmax()


def expected_sarsa(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.nA))
    for episode in range(1, num_episodes + 1):
        epsilon = 1 / episode
        state, done = env.reset(), False
        while not done:
            action = choose(Q[state], epsilon)
            next_state, reward, done, _ = env.step(action)
            greedy = Q[next_state][Q[state].argmax()]
            following = 0 if done else (1 - epsilon) * greedy + epsilon * Q[next_state].mean()
            Q[state][action] += alpha * (reward + gamma * following - Q[state][action])
            state = next_state
    return Q
