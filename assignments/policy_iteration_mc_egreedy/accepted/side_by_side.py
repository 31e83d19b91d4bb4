"""Advances all rollouts together, in float32."""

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


def main(args):
    env, every = GridWorld(args.seed), np.arange(11)
    sums, counts, q = np.zeros((3, 11, 4), np.float32)
    for _ in range(args.steps):
        states, policy, returns = range(11), q.argmax(axis=1), np.zeros(11, np.float32)
        for t in range(args.mc_length):
            actions = [env.epsilon_greedy(args.epsilon, policy[s]) for s in states]
            rewards, states = zip(*map(env.step, states, actions), strict=True)
            returns += args.gamma**t * np.array(rewards)
            if t == 0:
                first = every, actions
        sums[first] += returns
        counts[first] += 1
        q = sums / np.maximum(counts, 1)
    return q.max(axis=1), q.argmax(axis=1)
