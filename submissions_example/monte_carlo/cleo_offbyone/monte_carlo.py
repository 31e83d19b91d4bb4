"""A made-up student. Wrong: the evaluation never starts."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--recodex", action="store_true")
parser.add_argument("--render_each", default=0, type=int)
parser.add_argument("--seed", default=None, type=int)
parser.add_argument("--episodes", default=250, type=int)
parser.add_argument("--epsilon", default=0.2, type=float)


def episode(env, q, epsilon, evaluate=False):
    steps, state, done = [], env.reset(start_evaluation=evaluate)[0], False
    while not done:
        action = env.action_space.sample() if np.random.uniform() < epsilon else q[state].argmax()
        next_state, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward))
        state, done = next_state, terminated or truncated
    return steps


def main(env, args):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    c = np.zeros_like(q)
    for _ in range(2):
        for _ in range(args.episodes):
            g = 0
            for state, action, reward in episode(env, q, args.epsilon)[::-1]:
                g = 0.99 * g + reward
                c[state, action] += 1
                q[state, action] += (g - q[state, action]) / c[state, action]
    for _ in range(100):
        episode(env, q, 0)
