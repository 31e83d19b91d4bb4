"""Always averages."""

# fails: constant_step
# diagnosis: ignores_alpha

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
        a = np.argmax(q[s]) if env.greedy(args.epsilon) else np.random.randint(args.bandits)
        r = env.step(a)
        n[s][a] += 1
        q[s][a] += (r - q[s][a]) / n[s][a]
    return q
