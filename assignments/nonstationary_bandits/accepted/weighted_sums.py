"""No numpy and no step sizes: each estimate is a weighted sum over the total weight. Ties go at random."""

import argparse
import random

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    arms = range(args.bandits)
    keep = 1 if args.mode == "average" else 1 - args.alpha
    prior = 1 / args.alpha if args.mode == "constant" else 0
    sums, weights, q = ([value for _ in arms] for value in (prior * args.initial, prior, args.initial))
    for _ in range(args.episode_length):
        explore = random.random() < args.epsilon
        a = random.choice(arms if explore else [arm for arm in arms if q[arm] == max(q)])
        sums[a] = keep * sums[a] + env.step(a)
        weights[a] = keep * weights[a] + 1
        q[a] = sums[a] / weights[a]
    return q
