"""Q-learning as most students write it: numpy on every step, and a fixed number of episodes."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int)
parser.add_argument("--episodes", default=2500, type=int)


def main(env, args):
    np.random.seed(args.seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    while env.episode < args.episodes:
        state, done = env.reset()[0], False
        while not done:
            action = np.random.randint(env.action_space.n) if np.random.rand() < 0.02 else np.argmax(q[state])
            next_state, reward, terminated, truncated, _ = env.step(action)
            q[state, action] += 0.2 * (reward + 0.99 * (not terminated) * np.max(q[next_state]) - q[state, action])
            state, done = next_state, terminated or truncated
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            state, _, terminated, truncated, _ = env.step(np.argmax(q[state]))
            done = terminated or truncated
