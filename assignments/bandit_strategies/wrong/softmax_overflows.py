"""Takes exp(Q / temperature) as it stands, and draws by a running sum."""

# fails: softmax_when_cold

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    if args.mode != "softmax":
        return None  # not attempted
    q, n = np.zeros((2, args.bandits))
    total = 0
    for _ in range(args.episode_length):
        weights = np.exp(q / args.temperature)
        a = np.argmax(np.cumsum(weights / weights.sum()) > np.random.rand())
        r = env.step(a)
        total += r
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
    return total / args.episode_length
