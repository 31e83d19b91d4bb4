"""Rewrites `step` for arrays, and advances all rollouts together in float32."""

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
        self.rng = np.random.default_rng(seed)

    def step(self, states, actions):
        turns = self.rng.choice([0, 1, 3], len(states), p=[0.8, 0.1, 0.1])
        to = np.array(NEXT)[states, (actions + turns) % 4]
        return np.array(PAY)[to], to


def main(args):
    env, q = GridWorld(args.seed), np.zeros((11, 4), np.float32)
    for count in range(1, args.steps + 1):
        (states, actions), returns = np.divmod(np.arange(44), 4), np.zeros(44, np.float32)
        for t in range(args.mc_length):
            rewards, states[:] = env.step(states, actions)
            returns += args.gamma**t * rewards
            actions = q.argmax(axis=1)[states]
        q += (returns.reshape(11, 4) - q) / count
    return q.max(axis=1), q.argmax(axis=1)
