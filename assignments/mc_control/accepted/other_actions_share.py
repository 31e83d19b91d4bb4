"""Leaves the best action at the rate ε(1 − 1/K), which is the same policy. Breaks ties by noise, and wraps `env`."""

import argparse

import gymnasium
import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("epsilon", float), ("gamma", float), ("seed", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    env = gymnasium.wrappers.RecordEpisodeStatistics(env)
    n = env.unwrapped.action_space.n
    q = np.zeros((env.unwrapped.observation_space.n, n))
    c = np.zeros_like(q)
    for episode in range(args.episodes):
        np.random.seed(args.seed + episode)
        s, done, steps = env.reset()[0], False, []
        while not done:
            a = np.argmax(q[s] + 1e-6 * np.random.randn(n))
            if np.random.binomial(1, args.epsilon * (1 - 1 / n)):
                a = np.random.choice(np.delete(np.arange(n), a))
            s2, r, terminated, truncated, _ = env.step(a)
            steps.append((s, a, r))
            s, done = s2, terminated or truncated
        g = 0
        for s, a, r in reversed(steps):
            g = args.gamma * g + r
            c[s, a] += 1
            q[s, a] += (g - q[s, a]) / c[s, a]
    return q
