"""Counts on Blackjack paying only at the end of a game."""

import random
from collections import defaultdict

import numpy as np


def returns(steps, gamma):
    outcome = steps[-1][2]
    return [(state, action, gamma ** (len(steps) - 1 - t) * outcome) for t, (state, action, _) in enumerate(steps)]


def mc_prediction_q(env, num_episodes, generate_episode, gamma=1.0):
    seen = defaultdict(lambda: ([], []))
    for _ in range(num_episodes):
        for state, action, following in returns(generate_episode(env), gamma):
            seen[state][action].append(following)
    return {state: [sum(each) / max(len(each), 1) for each in both] for state, both in seen.items()}


def mc_control(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(2))
    for episode in range(num_episodes):
        steps, state, done = [], env.reset(), False
        while not done:
            action = random.randrange(2) if random.random() < max(0.98**episode, 0.1) else int(Q[state].argmax())
            next_state, reward, done, _ = env.step(action)
            steps.append((state, action, reward))
            state = next_state
        for state, action, following in returns(steps, gamma):
            Q[state][action] += alpha * (following - Q[state][action])
    return {state: int(values.argmax()) for state, values in Q.items()}, Q
