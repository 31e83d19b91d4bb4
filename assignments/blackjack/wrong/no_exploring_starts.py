"""Plays the hands that are dealt."""

# fails: exploring_starts
# diagnosis: no_exploring_starts

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("gamma", float), ("mode", str), ("seed", int), ("stick_at", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    control = args.mode == "control"
    q = np.zeros((32, 11, 2, 2) if control else (32, 11, 2))
    c = np.zeros_like(q)
    for _ in range(args.episodes):
        s, _ = env.reset()
        done, steps = False, []
        while not done:
            if not control:
                a = int(s[0] < args.stick_at)
            elif steps:
                a = np.argmax(q[s])
            else:
                a = np.random.randint(2)
            s2, r, done, _, _ = env.step(a)
            steps.append(((*s, a) if control else s, r))
            s = s2
        g = 0
        for key, r in reversed(steps):
            g = args.gamma * g + r
            c[key] += 1
            q[key] += (g - q[key]) / c[key]
    return q
