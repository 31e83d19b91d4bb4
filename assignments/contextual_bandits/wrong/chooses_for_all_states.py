"""Learns for each state, but pulls the arm that is best over all of them."""

# fails: greedy_choice

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed", "states"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    q = np.full((args.states, args.bandits), args.initial)
    n = np.zeros((args.states, args.bandits))
    for _ in range(args.episode_length):
        s = env.state
        a = np.argmax(q.mean(axis=0)) if env.greedy(args.epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        n[s][a] += 1
        q[s][a] += (args.alpha or 1 / n[s][a]) * (r - q[s][a])
    return q
