"""Explores ever less, and so loses track of the drift."""

# fails: exploration
# diagnosis: epsilon_decays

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
    n, trace = np.zeros((2, args.bandits))
    for t in range(args.episode_length):
        a = q.argmax() if env.greedy(args.epsilon * 0.999**t) else np.random.randint(args.bandits)
        r = env.step(a)
        n[a] += 1
        trace[a] += args.alpha * (1 - trace[a])
        size = {"average": 1 / n[a], "constant": args.alpha, "unbiased": args.alpha / trace[a]}[args.mode]
        q[a] += size * (r - q[a])
    return q
