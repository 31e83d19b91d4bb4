"""Takes shapes and random numbers from the environment, in float32, and breaks ties at random."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("gamma", float), ("mode", str), ("seed", int), ("stick_at", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    control = args.mode == "control"
    shape = [space.n for space in env.observation_space]
    q = np.zeros([*shape, env.action_space.n] if control else shape, np.float32)
    env.reset(seed=args.seed)
    c = np.zeros_like(q)
    for _ in range(args.episodes):
        start = env.np_random.integers([12, 1, 0], [22, 11, 2])
        s, _ = env.reset(options={"state": start}) if control else env.reset()
        done, steps = False, []
        while not done:
            if not control:
                a = int(s[0] < args.stick_at)
            elif steps:
                a = env.np_random.choice(np.flatnonzero(q[s] == q[s].max()))
            else:
                a = env.action_space.sample()
            s2, r, done, _, _ = env.step(a)
            steps.append(((*s, a) if control else s, r))
            s = s2
        g = 0
        for key, r in reversed(steps):
            g = args.gamma * g + r
            c[key] += 1
            q[key] += (g - q[key]) / c[key]
    return q
