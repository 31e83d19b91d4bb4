"""Turns every mode into probabilities, and draws from them with numbers drawn beforehand."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def weights(args, t, q, n, h):
    if args.mode == "random":
        return np.ones_like(q)
    if args.mode == "decaying":
        epsilon = max(args.epsilon * args.decay ** (t - 1), args.epsilon_min)
        return epsilon / len(q) + (1 - epsilon) * (np.arange(len(q)) == q.argmax())
    if args.mode == "ucb":
        bounds = q + args.c * np.sqrt(np.log(t) / (n + 1e-9))
        return bounds == bounds.max()
    logits = h if args.mode == "gradient" else q / args.temperature
    return np.exp(logits - logits.max())


def main(env, args):
    q, n, h = np.zeros((3, args.bandits))
    mean = 0
    for t, draw in enumerate(np.random.RandomState(args.seed).rand(args.episode_length), start=1):
        pi = weights(args, t, q, n, h)
        pi = pi / pi.sum()
        a = min(pi.cumsum().searchsorted(draw, "right"), args.bandits - 1)
        r = env.step(a)
        mean += (r - mean) / t
        n[a] += 1
        q[a] += (r - q[a]) / n[a]
        size = args.alpha * (r - mean if args.baseline else r)
        h -= size * pi
        h[a] += size
    return mean
