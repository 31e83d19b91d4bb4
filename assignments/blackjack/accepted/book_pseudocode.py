"""Follows the book: lists of returns, a test for first visits, and a policy table that starts by sticking on 20."""

import argparse
import random
import statistics

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("gamma", float), ("mode", str), ("seed", int), ("stick_at", int)):
    parser.add_argument(f"--{name}", type=kind)


def generate(env, state, action, policy):
    episode = []
    while True:
        next_state, reward, terminated, truncated, _ = env.step(action)
        episode.append((state, action, reward))
        if terminated or truncated:
            return episode
        state, action = next_state, policy[next_state]


def main(env, args):
    random.seed(1)
    predicting = args.mode == "prediction"
    policy = np.ones((32, 11, 2), int)
    policy[args.stick_at if predicting else 20 :] = 0
    values, returns = np.zeros(policy.shape if predicting else (*policy.shape, 2)), {}
    for _ in range(args.episodes):
        if predicting:
            state, _ = env.reset()
            action = policy[state]
        else:
            state, action = (random.randint(12, 21), random.randint(1, 10), random.randint(0, 1)), random.randint(0, 1)
            env.reset(options={"state": state})
        episode, g = generate(env, state, action, policy), 0
        while episode:
            state, action, reward = episode.pop()
            g = args.gamma * g + reward
            if all(state != earlier for earlier, _, _ in episode):
                key = state if predicting else (*state, action)
                returns.setdefault(key, []).append(g)
                values[key] = statistics.fmean(returns[key])
                if not predicting:
                    policy[state] = values[state].argmax()
    return values.tolist()
