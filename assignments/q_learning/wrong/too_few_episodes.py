"""Stops training long before it has learnt."""

# fails: seed

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--seed", default=None, type=int)


def main(env, args):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(30):
        state, done = env.reset()[0], False
        while not done:
            action = np.random.randint(3) if np.random.random() < 0.1 else q[state].argmax()
            next_state, reward, terminated, truncated, _ = env.step(action)
            q[state, action] += 0.1 * (reward + 0.99 * q[next_state].max() - q[state, action])
            state, done = next_state, terminated or truncated
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            state, _, terminated, truncated, _ = env.step(q[state].argmax())
            done = terminated or truncated
