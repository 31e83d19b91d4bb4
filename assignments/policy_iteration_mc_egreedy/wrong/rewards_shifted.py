"""Discounts every reward as if it came a step later."""

# fails: estimates
# diagnosis: rewards_shifted

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--epsilon", type=float)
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

    def epsilon_greedy(self, epsilon, a):
        return self.rng.randint(4) if self.rng.random() < epsilon else a


def best(q):
    return next(a for a in range(4) if q[a] >= max(q) - 1e-6)


def main(args):
    env = GridWorld(args.seed)
    q, n, policy = [[0.0] * 4 for _ in range(11)], [[0] * 4 for _ in range(11)], [0] * 11
    for _ in range(args.steps):
        for start in range(11):
            s, actions, rewards = start, [], []
            for _ in range(args.mc_length):
                actions.append(env.epsilon_greedy(args.epsilon, policy[s]))
                r, s = env.step(s, actions[-1])
                rewards.append(r)
            first = actions[0]
            g = sum(args.gamma**t * r for t, r in enumerate(rewards, 1))
            n[start][first] += 1
            q[start][first] += (g - q[start][first]) / n[start][first]
        policy = [best(row) for row in q]
    return [q[s][policy[s]] for s in range(11)], policy
