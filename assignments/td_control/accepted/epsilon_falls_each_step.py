"""One loop for all three. It counts on 48 states and on the goal's number, and returns a float32 array."""

import random

import numpy as np


def learn(env, episodes, alpha, gamma, value):
    Q, epsilon = np.zeros((48, 4), np.float32), 0.9

    def choose(state):
        best = np.flatnonzero(Q[state] == Q[state].max())
        return random.choice(range(4) if random.random() < epsilon else best)

    for _ in range(episodes):
        state = env.reset()
        action = choose(state)
        while state != 47:
            next_state, reward, _, _ = env.step(action)
            next_action = choose(next_state)
            epsilon *= 0.998
            Q[state, action] += alpha * (reward + gamma * value(Q[next_state], next_action, epsilon) - Q[state, action])
            state, action = next_state, next_action
    return Q


def sarsa(env, n_episodes, lr, gamma=1.0):
    return learn(env, n_episodes, lr, gamma, lambda row, action, epsilon: row[action])


def q_learning(env, n_episodes, lr, gamma=1.0):
    return learn(env, n_episodes, lr, gamma, lambda row, action, epsilon: row.max())


def expected_sarsa(env, n_episodes, lr, gamma=1.0):
    return learn(env, n_episodes, lr, gamma, lambda row, _, epsilon: (1 - epsilon) * row.max() + epsilon * row.mean())
