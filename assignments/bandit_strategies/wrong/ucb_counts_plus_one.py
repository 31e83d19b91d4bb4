"""Avoids dividing by 0 with N + 1, instead of trying each arm first."""

# fails: ucb
# diagnosis: ucb_counts_plus_one

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    if args.mode != "ucb":
        return None  # not attempted
    q, n = np.zeros((2, args.bandits))
    total = 0
    for t in range(1, args.episode_length + 1):
        a = np.argmax(q + args.c * np.sqrt(np.log(t) / (n + 1)))
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
    return total / args.episode_length
