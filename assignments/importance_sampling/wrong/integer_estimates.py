"""Keeps the values in an array of integers."""

# fails: weights
# diagnosis: integer_estimates

import argparse

import gymnasium as gym
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", type=int)
parser.add_argument("--seed", type=int)


def main(args):
    env = gym.make("FrozenLake-v1")
    env.reset(seed=args.seed)
    env.action_space.seed(args.seed)
    V, C = np.full(16, 0), np.zeros(16)
    for _ in range(args.episodes):
        s, done, episode = env.reset()[0], False, []
        while not done:
            a = env.action_space.sample()
            s2, r, terminated, truncated, _ = env.step(a)
            episode.append((s, a, r))
            s, done = s2, terminated or truncated
        G, W = 0, 1
        for t in range(len(episode) - 1, -1, -1):
            s, a, r = episode[t]
            G += r
            W *= 2 if a in (1, 2) else 0
            if W:
                C[s] += W
                V[s] += W / C[s] * (G - V[s])
    return V
