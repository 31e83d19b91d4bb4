"""Decays epsilon only on exploring steps."""

# fails: decaying
# diagnosis: decays_when_exploring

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
    q, n = np.zeros((2, args.bandits))
    epsilon = args.epsilon
    total = 0
    for _ in range(args.episode_length):
        if env.greedy(epsilon):
            a = q.argmax()
        else:
            a = np.random.randint(args.bandits)
            epsilon = max(epsilon * args.decay, args.epsilon_min)
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
    return total / args.episode_length
