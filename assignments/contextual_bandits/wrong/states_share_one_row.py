"""Builds its tables by multiplying a list, so all states are one row."""

# fails: averaging, constant_step
# diagnosis: states_share_one_row

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed", "states"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    q = [[args.initial] * args.bandits] * args.states
    n = [[0] * args.bandits] * args.states
    for _ in range(args.episode_length):
        s = env.state
        a = np.argmax(q[s]) if env.greedy(args.epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        n[s][a] += 1
        q[s][a] += (args.alpha or 1 / n[s][a]) * (r - q[s][a])
    return q
