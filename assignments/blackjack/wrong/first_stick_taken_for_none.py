"""Takes a drawn first action of 0 for none, and then plays the greedy one."""

# fails: exploring_starts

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
        start = np.random.randint(12, 22), np.random.randint(1, 11), np.random.randint(2)
        s, _ = env.reset(options={"state": start}) if control else env.reset()
        done, steps = False, []
        while not done:
            if not control:
                a = int(s[0] < args.stick_at)
            else:
                best = np.flatnonzero(q[s] == q[s].max())
                first = None if steps else np.random.randint(2)
                a = first or np.random.choice(best)
            s2, r, done, _, _ = env.step(a)
            steps.append(((*s, a) if control else s, r))
            s = s2
        g = 0
        for key, r in reversed(steps):
            g = args.gamma * g + r
            c[key] += 1
            q[key] += (g - q[key]) / c[key]
    return q
