"""No numpy: dictionaries by state and arm, its own coin, and random ties."""

import argparse
import random
from collections import defaultdict

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed", "states"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    arms = range(args.bandits)
    q, sums, n = defaultdict(lambda: args.initial), defaultdict(float), defaultdict(int)
    for _ in range(args.episode_length):
        s = env.state
        top = max(q[s, a] for a in arms)
        a = random.choice(arms if random.random() < args.epsilon else [a for a in arms if q[s, a] == top])
        r = env.step(a)
        sums[s, a] += r
        n[s, a] += 1
        q[s, a] = (1 - args.alpha) * q[s, a] + args.alpha * r if args.alpha else sums[s, a] / n[s, a]
    return [[q[s, a] for a in arms] for s in range(args.states)]
