"""Plays until the episode terminates."""

# fails: episode_ends
# diagnosis: ignores_truncation

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("epsilon", float), ("gamma", float), ("seed", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    n = env.action_space.n
    q = np.zeros((env.observation_space.n, n))
    c = np.zeros_like(q)
    for _ in range(args.episodes):
        s, done, steps = env.reset()[0], False, []
        while not done:
            a = np.random.randint(n) if np.random.rand() < args.epsilon else np.argmax(q[s])
            s2, r, terminated, _, _ = env.step(a)
            steps.append((s, a, r))
            s, done = s2, terminated
        g = 0
        for s, a, r in reversed(steps):
            g = args.gamma * g + r
            c[s, a] += 1
            q[s, a] += (g - q[s, a]) / c[s, a]
    return q
