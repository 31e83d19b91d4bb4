# fails: control_choices
# diagnosis: never_explores_last_action
from collections import defaultdict

import numpy as np


def play(env, Q, epsilon):
    steps = []
    state, done = env.reset(), False
    while not done:
        explores = np.random.random() < epsilon
        action = np.random.randint(0, 1) if explores else Q[state].argmax()
        next_state, reward, done, _ = env.step(action)
        steps.append((state, action, reward))
        state = next_state
    return steps


def mc_control(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    for episode in range(num_episodes):
        epsilon = 1 / (episode + 1)
        G = 0.0
        for state, action, reward in reversed(play(env, Q, epsilon)):
            G = reward + gamma * G
            Q[state][action] += alpha * (G - Q[state][action])
    policy = {state: values.argmax() for state, values in Q.items()}
    return policy, Q
