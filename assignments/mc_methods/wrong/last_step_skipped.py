# fails: control_values
# diagnosis: last_step_skipped
from collections import defaultdict

import numpy as np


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


def mc_control(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for episode in range(num_episodes):
        epsilon = max(1 - 2 * episode / num_episodes, 0.05)
        G = 0.0
        for state, action, reward in reversed(play(env, Q, epsilon)[:-1]):
            G = reward + gamma * G
            Q[state][action] += alpha * (G - Q[state][action])
    policy = {state: values.argmax() for state, values in Q.items()}
    return policy, Q
