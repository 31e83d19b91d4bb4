"""Tabulates the gridworld and inverts the matrix, all in float32."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--gamma", type=float)
parser.add_argument("--steps", type=int)

LEADS = "0140 1210 2351 3362 0474 2695 36a5 4877 8987 5a98 6aa9"  # from each state, in each direction
NEXT = [[int(to, 16) for to in row] for row in LEADS.split()]
PAY = [0, 0, 0, 0, 0, 0, -100, 0, 0, 0, 1]


class GridWorld:
    @staticmethod
    def step(s, a):
        return [(p, PAY[NEXT[s][(a + k) % 4]], NEXT[s][(a + k) % 4]) for p, k in ((0.8, 0), (0.1, 1), (0.1, 3))]


def main(args):
    moves, rewards = np.zeros((11, 4, 11), np.float32), np.zeros((11, 4), np.float32)
    for s, a in np.ndindex(11, 4):
        for p, r, to in GridWorld.step(s, a):
            moves[s, a, to] += p
            rewards[s, a] += p * r
    gamma, v, policy = np.float32(args.gamma), np.zeros(11, np.float32), np.zeros(11, np.int32)
    for _ in range(args.steps):
        chosen = np.arange(11), policy
        v = np.linalg.inv(np.eye(11, dtype=np.float32) - gamma * moves[chosen]) @ rewards[chosen]
        q = rewards + gamma * moves @ v
        policy = (q + 1e-6 >= q.max(axis=1, keepdims=True)).argmax(axis=1)
    return v, policy
