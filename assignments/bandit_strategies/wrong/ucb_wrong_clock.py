"""Takes the length of the episode for t."""

# fails: ucb
# diagnosis: ucb_wrong_clock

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
    for _ in range(args.episode_length):
        a = n.argmin() if n.min() == 0 else np.argmax(q + args.c * np.sqrt(np.log(args.episode_length) / n))
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
    return total / args.episode_length
