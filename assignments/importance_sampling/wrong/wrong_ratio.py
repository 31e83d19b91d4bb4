"""Divides the behaviour policy's probability by the target's."""

# fails: weights
# diagnosis: wrong_ratio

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
    total, C = np.zeros(16), np.zeros(16)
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
            W *= 0.5 if a in (1, 2) else 0
            total[s] += W * G
            C[s] += W
    return total / np.maximum(C, 1e-12)
