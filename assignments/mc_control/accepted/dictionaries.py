"""Keeps lists of returns in a dictionary, sums each return forwards, and breaks ties to the last action."""

import argparse
import random
from collections import defaultdict

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("epsilon", float), ("gamma", float), ("seed", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    random.seed(0)
    actions = range(env.action_space.n)
    seen, q = defaultdict(list), defaultdict(float)
    for episode in range(args.episodes):
        pairs, rewards = [], []
        state, _ = env.reset()
        while True:
            action = max((q[state, a], a) for a in actions)[1]
            if random.random() < args.epsilon:
                action = random.choice(actions)
            pairs.append((state, action))
            state, reward, terminated, truncated, _ = env.step(action)
            rewards.append(reward)
            if terminated or truncated:
                break
        for t, pair in enumerate(pairs):
            seen[pair].append(sum(args.gamma**k * reward for k, reward in enumerate(rewards[t:])))
        q.update({pair: sum(seen[pair]) / len(seen[pair]) for pair in set(pairs)})
        print(episode, sum(rewards))
    return np.array([[q[state, a] for a in actions] for state in range(env.observation_space.n)])
