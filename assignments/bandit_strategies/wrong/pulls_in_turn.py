"""Pulls the arms in turn, not at random."""

# fails: random

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    if args.mode != "random":
        return None  # not attempted
    return np.mean([env.step(t % args.bandits) for t in range(args.episode_length)])
