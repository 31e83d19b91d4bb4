"""Makes synchronous sweeps, and takes the first of tied actions."""

# edition: 2020

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--gamma", type=float)
parser.add_argument("--iterations", type=int)
parser.add_argument("--steps", type=int)

LEADS = "0140 1210 2351 3362 0474 2695 36a5 4877 8987 5a98 6aa9"  # from each state, in each direction
NEXT = [[int(to, 16) for to in row] for row in LEADS.split()]
PAY = [0, 0, 0, 0, 0, 0, -100, 0, 0, 0, 1]


class GridWorld:
    @staticmethod
    def step(s, a):
        return [(p, PAY[NEXT[s][(a + k) % 4]], NEXT[s][(a + k) % 4]) for p, k in ((0.8, 0), (0.1, 1), (0.1, 3))]


def best(q):
    return next(a for a in range(4) if q[a] >= max(q) - 1e-6)


def backup(v, s, a, gamma):
    return sum(p * (r + gamma * v[to]) for p, r, to in GridWorld.step(s, a))


def main(args):
    v, policy = [0.0] * 11, [0] * 11
    for _ in range(args.steps):
        for _ in range(args.iterations):
            v = [backup(v, s, policy[s], args.gamma) for s in range(11)]
        policy = [best([backup(v, s, a, args.gamma) for a in range(4)]) for s in range(11)]
    return v, policy
