"""Goes through all 400 starts in turn, and keeps sums and counts in dictionaries."""

import argparse
import itertools
from collections import Counter

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("gamma", float), ("mode", str), ("seed", int), ("stick_at", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    sums, counts = Counter(), Counter()

    def mean(key):
        return sums[key] / (counts[key] or 1)

    def policy(state):
        if args.mode == "prediction":
            return state[0] < args.stick_at
        return int(mean((*state, 1)) >= mean((*state, 0)))

    starts = itertools.cycle(itertools.product(range(12, 22), range(1, 11), (False, True), (0, 1)))
    for *start, action in itertools.islice(starts, args.episodes):
        if args.mode == "prediction":
            state, _ = env.reset()
            action = policy(state)
        else:
            state, _ = env.reset(options={"state": start})
        keys, done = [], False
        while not done:
            keys.append(state if args.mode == "prediction" else (*state, action))
            state, result, done, _, _ = env.step(action)
            action = policy(state)
        for t, key in enumerate(keys, start=1):
            sums[key] += args.gamma ** (len(keys) - t) * result
            counts[key] += 1

    table = np.zeros((32, 11, 2) if args.mode == "prediction" else (32, 11, 2, 2))
    for key in counts:
        table[key] = mean(key)
    return table
