"""Seeds every reset, draws from the environment's generators, and breaks ties at random."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("epsilon", float), ("gamma", float), ("seed", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    env.reset(seed=args.seed)
    env.action_space.seed(args.seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    c = np.zeros_like(q)
    for _ in range(args.episodes):
        s, done, steps = env.reset(seed=args.seed)[0], False, []
        while not done:
            if env.np_random.random() < args.epsilon:
                a = env.action_space.sample()
            else:
                a = env.np_random.choice(np.flatnonzero(q[s] == q[s].max()))
            s2, r, terminated, truncated, _ = env.step(a)
            steps.append((s, a, r))
            s, done = s2, terminated or truncated
        g = 0
        for s, a, r in reversed(steps):
            g = args.gamma * g + r
            c[s, a] += 1
            q[s, a] += (g - q[s, a]) / c[s, a]
    env.close()
    return q
