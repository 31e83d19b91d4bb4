"""Plays each round's rollouts in a pool of threads, which switch as often as they can."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("gamma", float), ("mc_length", int), ("seed", int), ("steps", int)):
    parser.add_argument(f"--{name}", type=kind)

CELLS = [(row, column) for row in range(3) for column in range(4) if (row, column) != (1, 1)]
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
sys.setswitchinterval(1e-6)


class GridWorld:
    def __init__(self, seed):
        self.rng = np.random.RandomState(seed)

    def step(self, state, action):
        draw = self.rng.random()
        down, right = MOVES[(action + (0 if draw <= 0.8 else 1 if draw <= 0.9 else 3)) % 4]
        cell = CELLS[state][0] + down, CELLS[state][1] + right
        next_state = CELLS.index(cell) if cell in CELLS else state
        return {6: -100, 10: 1}.get(next_state, 0), next_state


def main(args):
    env, totals, policy = GridWorld(args.seed), np.zeros((11, 4)), [0] * 11

    def rollout(pair):
        state, action = pair
        following = 0.0
        for step in range(args.mc_length):
            reward, state = env.step(state, action)
            following += args.gamma**step * reward
            action = policy[state]
        return following

    for finished in range(1, args.steps + 1):
        with ThreadPoolExecutor(4) as pool:
            totals += np.reshape(list(pool.map(rollout, np.ndindex(11, 4))), (11, 4))
        values = totals / finished
        policy = (values >= values.max(axis=1, keepdims=True) - 1e-6).argmax(axis=1).tolist()
    return values[np.arange(11), policy], policy
