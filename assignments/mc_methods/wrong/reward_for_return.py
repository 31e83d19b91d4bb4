# fails: prediction
# diagnosis: reward_for_return
from collections import defaultdict

import numpy as np


def mc_prediction_q(env, num_episodes, generate_episode, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    counts = defaultdict(int)
    for _ in range(num_episodes):
        for state, action, reward in reversed(generate_episode(env)):
            counts[state, action] += 1
            Q[state][action] += (reward - Q[state][action]) / counts[state, action]
    return Q
