# fails: prediction
# diagnosis: count_raised_twice
from collections import defaultdict

import numpy as np


def mc_prediction_q(env, num_episodes, generate_episode, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    counts = defaultdict(int)
    for _ in range(num_episodes):
        G = 0.0
        for state, action, reward in reversed(generate_episode(env)):
            G = reward + gamma * G
            counts[state, action] += 1
            Q[state][action] += (G - Q[state][action]) / counts[state, action]
            counts[state, action] += 1
    return Q
