"""Always subtracts the mean reward."""

# fails: gradient_without_baseline
# diagnosis: wrong_baseline

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    if args.mode != "gradient":
        return None  # not attempted
    h = np.zeros(args.bandits)
    total = 0
    for t in range(1, args.episode_length + 1):
        pi = np.exp(h - h.max())
        pi /= pi.sum()
        a = np.random.choice(args.bandits, p=pi)
        r = env.step(a)
        total += r
        size = args.alpha * (r - total / t)
        h -= size * pi
        h[a] += size
    return total / args.episode_length
