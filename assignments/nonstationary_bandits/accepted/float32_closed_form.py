"""Computes the trace from the count, in float32, and reseeds with a constant."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


STEP_SIZES = {
    "average": lambda alpha, n: 1 / n,
    "constant": lambda alpha, n: alpha,
    "unbiased": lambda alpha, n: alpha / (1 - (1 - alpha) ** n),
}


def main(env, args):
    np.random.seed(0)
    q, n = np.full(args.bandits, args.initial, np.float32), np.zeros(args.bandits, np.float32)
    for _ in range(args.episode_length):
        a = np.random.randint(args.bandits) if np.random.rand() < args.epsilon else q.argmax()
        n[a] += 1
        size = STEP_SIZES[args.mode](np.float32(args.alpha), n[a])
        q[a] = (1 - size) * q[a] + size * np.float32(env.step(a))
    return q
