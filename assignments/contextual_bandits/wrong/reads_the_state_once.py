"""Reads the state before the loop."""

# fails: averaging, constant_step
# diagnosis: reads_the_state_once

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
    s = env.state
    for _ in range(args.episode_length):
        a = np.argmax(q[s]) if env.greedy(args.epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        n[s][a] += 1
        q[s][a] += (args.alpha or 1 / n[s][a]) * (r - q[s][a])
    return q
