"""Stops training as soon as the car gets up the hill at all."""

# fails: seed

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--seed", default=None, type=int)
parser.add_argument("--tiles", default=8, type=int)


def main(env, args):
    weights = np.zeros((env.observation_space.nvec[-1], env.action_space.n))
    for _ in range(30):
        state, done = env.reset()[0], False
        while not done:
            values = weights[state].sum(axis=0)
            action = values.argmax()
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward + (not terminated) * weights[next_state].sum(axis=0).max()
            weights[state, action] += 0.3 * (target - values[action]) / args.tiles
            state, done = next_state, terminated or truncated
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            state, _, terminated, truncated, _ = env.step(weights[state].sum(axis=0).argmax())
            done = terminated or truncated
