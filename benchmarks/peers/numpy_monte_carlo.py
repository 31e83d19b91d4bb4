"""Monte Carlo control as most students write it: numpy on every step, and a fixed number of episodes."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int)
parser.add_argument("--episodes", default=3000, type=int)
parser.add_argument("--epsilon", default=0.2, type=float)


def main(env, args):
    np.random.seed(args.seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    counts = np.zeros_like(q)
    for _ in range(args.episodes):
        steps, state, done = [], env.reset()[0], False
        while not done:
            action = np.random.randint(env.action_space.n) if np.random.rand() < args.epsilon else np.argmax(q[state])
            next_state, reward, terminated, truncated, _ = env.step(action)
            steps.append((state, action, reward))
            state, done = next_state, terminated or truncated
        following = 0
        for state, action, reward in reversed(steps):
            following += reward
            counts[state, action] += 1
            q[state, action] += (following - q[state, action]) / counts[state, action]
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            state, _, terminated, truncated, _ = env.step(np.argmax(q[state]))
            done = terminated or truncated
