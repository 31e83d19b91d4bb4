"""Plays every mode rightly, but returns the sum of the rewards."""

# fails: returned_value
# diagnosis: returns_the_sum

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    q, n, h = np.zeros((3, args.bandits))
    total = 0
    for t in range(args.episode_length):
        if args.mode == "ucb":
            a = n.argmin() if n.min() == 0 else np.argmax(q + args.c * np.sqrt(np.log(t + 1) / n))
        elif args.mode in ("softmax", "gradient"):
            a = np.argmax((h if args.mode == "gradient" else q / args.temperature) + np.random.gumbel(size=len(q)))
        elif args.mode == "decaying" and env.greedy(max(args.epsilon * args.decay**t, args.epsilon_min)):
            a = q.argmax()
        else:
            a = np.random.randint(args.bandits)
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
        if args.mode == "gradient":
            size = args.alpha * (r - args.baseline * total / (t + 1))
            h -= size * np.exp(h - np.logaddexp.reduce(h))
            h[a] += size
    return total
