"""Loops over the actions first, in a subclass that plays whole rollouts."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--gamma", type=float)
parser.add_argument("--mc_length", type=int)
parser.add_argument("--seed", type=int)
parser.add_argument("--steps", type=int)

LEADS = "0140 1210 2351 3362 0474 2695 36a5 4877 8987 5a98 6aa9"  # from each state, in each direction
NEXT = [[int(to, 16) for to in row] for row in LEADS.split()]
PAY = [0, 0, 0, 0, 0, 0, -100, 0, 0, 0, 1]


class GridWorld:
    def __init__(self, seed):
        self.rng = np.random.RandomState(seed)

    def step(self, s, a):
        u = self.rng.random()
        to = NEXT[s][(a + (0 if u <= 0.8 else 1 if u <= 0.9 else 3)) % 4]
        return PAY[to], to


class Simulator(GridWorld):
    def rollout(self, s, a, policy, length):
        for _ in range(length):
            r, s = self.step(a=a, s=s)
            a = policy[s]
            yield r


def main(args):
    env, sums = Simulator(args.seed), np.zeros((11, 4))
    discounts = args.gamma ** np.arange(args.mc_length)
    for _ in range(args.steps):
        policy = sums.argmax(axis=1)
        for a, s in np.ndindex(4, 11):
            sums[s, a] += discounts @ list(env.rollout(s, a, policy, args.mc_length))
    return sums.max(axis=1) / args.steps, sums.argmax(axis=1)
