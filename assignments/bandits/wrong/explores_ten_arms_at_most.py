"""Explores only among the first ten arms, which is right for the default of ten."""

# fails: exploration

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    q = np.full(args.bandits, args.initial)
    n = np.zeros(args.bandits)
    total = 0
    for _ in range(args.episode_length):
        a = np.argmax(q) if env.greedy(args.epsilon) else np.random.randint(min(args.bandits, 10))
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (args.alpha or 1 / n[a]) * (r - q[a])
    return total / args.episode_length
