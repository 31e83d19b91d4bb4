"""Reads the state for the update after the step has changed it."""

# fails: averaging, constant_step
# diagnosis: updates_the_next_state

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
        a = np.argmax(q[env.state]) if env.greedy(args.epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        s = env.state
        n[s][a] += 1
        q[s][a] += (args.alpha or 1 / n[s][a]) * (r - q[s][a])
    return q
