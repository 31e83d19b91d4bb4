"""For the `gym` of 2021. Makes the lake on import, seeds with a constant, and keeps every return in lists."""

# edition: 2021

import argparse
import random

import gym

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", default=1000, type=int)

env = gym.make("FrozenLake-v1")


def main(args):
    env.seed(42)
    random.seed(42)
    seen = [[] for _ in env.P]
    for _ in range(args.episodes):
        state, done, on_target = env.reset(), False, []
        while not done:
            action = random.randrange(4)
            on_target = [*on_target, state] if action in (1, 2) else []
            state, reward, done, _ = env.step(action)
        for steps, visited in enumerate(reversed(on_target), 1):
            seen[visited].append((2**steps, reward))
    return [sum(w * g for w, g in pairs) / sum(w for w, _ in pairs) if pairs else 0 for pairs in seen]
