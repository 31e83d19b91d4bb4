"""Stores arms by states, draws all its random numbers first from a constant seed, and ties to the last."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed", "states"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    np.random.seed(1)
    explores = np.random.rand(args.episode_length) < args.epsilon
    random_arms = np.random.randint(args.bandits, size=args.episode_length)
    q = np.full((args.bandits, args.states), args.initial)
    n = np.zeros(q.shape)
    for explore, random_arm in zip(explores, random_arms, strict=True):
        s = env.state
        a = random_arm if explore else np.argsort(q[:, s], kind="stable")[-1]
        n[a, s] += 1
        q[a, s] += (env.step(a) - q[a, s]) * (args.alpha or 1 / n[a, s])
    return q.T
