"""Learns nothing from an episode of fewer than n steps."""

# fails: episode_ends

import argparse

import gymnasium as gym
import numpy as np

import wrappers

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "gamma", "trace_lambda", "vtrace_clip"):
    parser.add_argument(f"--{name}", type=float)
for name in ("episodes", "n", "seed"):
    parser.add_argument(f"--{name}", type=int)
parser.add_argument("--off_policy", action="store_true")


def greedy(values):
    return np.argmax(values >= values.max(axis=-1, keepdims=True) - 1e-6, axis=-1)


def main(args):
    env = wrappers.EvaluationEnv(gym.make("Taxi-v3"), seed=args.seed)
    rng = np.random.RandomState(args.seed)
    P = env.unwrapped.P
    V = np.zeros(500)
    lam = 1 if args.trace_lambda is None else args.trace_lambda

    def best(s):
        return greedy(np.array([r + (1 - ends) * args.gamma * V[s2] for [(_, s2, r, ends)] in P[s].values()]))

    def chance(s, a, epsilon):
        return epsilon / 6 + (1 - epsilon) * (a == best(s))

    def update(t):
        total, product = 0, 1
        for k in range(t, min(t + args.n, len(R))):
            if args.off_policy:
                rho = chance(S[k], A[k], args.epsilon / 3) / B[k]
                if args.vtrace_clip is not None:
                    rho = min(rho, args.vtrace_clip)
                product *= rho
            following = 0 if done and k + 1 == len(R) else V[S[k + 1]]
            total += (args.gamma * lam) ** (k - t) * product * (R[k] + args.gamma * following - V[S[k]])
        V[S[t]] += args.alpha * total

    for _ in range(args.episodes):
        s, done = env.reset()[0], False
        S, A, B, R = [s], [], [], []
        while not done:
            a = rng.randint(6) if rng.uniform() < args.epsilon else best(s)
            A.append(a)
            B.append(chance(s, a, args.epsilon))
            s, r, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            S.append(s)
            R.append(r)
            if len(R) >= args.n and not done:
                update(len(R) - args.n)
        for t in range(len(R) - args.n, len(R)) if len(R) >= args.n else []:
            update(t)
    return V
