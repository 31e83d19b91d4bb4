"""Keeps an object for each arm, breaks ties towards the last, prints, and returns a tuple."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


class Arm:
    def __init__(self, args):
        self.args, self.estimate, self.trace, self.pulls = args, args.initial, 0, 0

    def learn(self, reward):
        self.pulls += 1
        self.trace += self.args.alpha * (1 - self.trace)
        sizes = {"average": 1 / self.pulls, "constant": self.args.alpha, "unbiased": self.args.alpha / self.trace}
        self.estimate += sizes[self.args.mode] * (reward - self.estimate)


def main(env, args):
    rng = np.random.default_rng(args.seed)
    arms = [Arm(args) for _ in range(args.bandits)]
    for step in range(args.episode_length):
        _, best = max((arm.estimate, number) for number, arm in enumerate(arms))
        action = best if env.greedy(args.epsilon) else rng.integers(len(arms))
        arms[action].learn(env.step(action))
        print(step, action)
    return tuple(arm.estimate for arm in arms)
