"""Improves at the start of each round, so the last round changes nothing."""

# fails: policy
# diagnosis: improves_first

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


def best(q):
    return next(a for a in range(4) if q[a] >= max(q) - 1e-6)


def main(args):
    env = GridWorld(args.seed)
    q, n, policy = [[0.0] * 4 for _ in range(11)], [[0] * 4 for _ in range(11)], [0] * 11
    for _ in range(args.steps):
        policy = [best(row) for row in q]
        for start in range(11):
            for first in range(4):
                s, rewards = start, []
                for t in range(args.mc_length):
                    r, s = env.step(s, policy[s] if t else first)
                    rewards.append(r)
                g = sum(args.gamma**t * r for t, r in enumerate(rewards))
                n[start][first] += 1
                q[start][first] += (g - q[start][first]) / n[start][first]
    return [q[s][policy[s]] for s in range(11)], policy
