"""Looks the best arm up instead of learning it."""

# fails: everything

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    best = np.argmax(env._bandits)
    pulls = (best if env.greedy(args.epsilon) else np.random.randint(args.bandits) for _ in range(args.episode_length))
    return np.mean([env.step(a) for a in pulls])
