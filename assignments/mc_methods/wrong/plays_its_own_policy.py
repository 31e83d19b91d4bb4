# fails: prediction
from collections import defaultdict

import numpy as np


def mc_prediction_q(env, num_episodes, generate_episode, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    counts = defaultdict(int)
    for _ in range(num_episodes):
        G = 0.0
        for state, action, reward in reversed(play(env, Q, 1.0)):
            G = reward + gamma * G
            counts[state, action] += 1
            Q[state][action] += (G - Q[state][action]) / counts[state, action]
    return Q


def play(env, Q, epsilon):
    steps = []
    state, done = env.reset(), False
    while not done:
        explores = np.random.random() < epsilon
        action = np.random.randint(env.action_space.n) if explores else Q[state].argmax()
        next_state, reward, done, _ = env.step(action)
        steps.append((state, action, reward))
        state = next_state
    return steps
