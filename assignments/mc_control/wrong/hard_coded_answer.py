"""Plays the episodes, and returns a table that it did not learn."""

# fails: everything

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("epsilon", float), ("gamma", float), ("seed", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    for _ in range(args.episodes):
        env.reset()
        while not any(env.step(0)[2:4]):
            pass
    return np.zeros((env.observation_space.n, env.action_space.n))
