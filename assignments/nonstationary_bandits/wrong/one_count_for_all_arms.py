"""Divides by the number of the step."""

# fails: average
# diagnosis: one_count_for_all_arms

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    q = np.full(args.bandits, args.initial)
    trace = np.zeros(args.bandits)
    for t in range(args.episode_length):
        a = q.argmax() if env.greedy(args.epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        trace[a] += args.alpha * (1 - trace[a])
        size = {"average": 1 / (t + 1), "constant": args.alpha, "unbiased": args.alpha / trace[a]}[args.mode]
        q[a] += size * (r - q[a])
    return q
