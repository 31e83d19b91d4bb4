"""Counts a pull that never happened."""

# fails: decaying
# diagnosis: counts_start_at_one

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    if args.mode != "decaying":
        return None  # not attempted
    q, n = np.zeros(args.bandits), np.ones(args.bandits)
    epsilon = args.epsilon
    total = 0
    for _ in range(args.episode_length):
        a = q.argmax() if env.greedy(epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
        epsilon = max(epsilon * args.decay, args.epsilon_min)
    return total / args.episode_length
