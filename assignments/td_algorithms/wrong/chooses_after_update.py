"""Chooses after the update wherever that does not need the action."""

# fails: boundaries
# diagnosis: behaviour_recomputed

import argparse

import gymnasium as gym
import numpy as np

import wrappers

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "gamma"):
    parser.add_argument(f"--{name}", type=float)
for name in ("episodes", "n", "seed"):
    parser.add_argument(f"--{name}", type=int)
parser.add_argument("--off_policy", action="store_true")
parser.add_argument("--mode")


def greedy(values):
    return np.argmax(values >= values.max(axis=-1, keepdims=True) - 1e-6, axis=-1)


def main(args):
    env = wrappers.EvaluationEnv(gym.make("Taxi-v3"), seed=args.seed)
    rng = np.random.RandomState(args.seed)
    Q = np.zeros((500, 6))

    def policy(s, epsilon):
        return epsilon / 6 + (1 - epsilon) * (np.arange(6) == greedy(Q[s]))

    def pi(s):
        return policy(s, 0 if args.off_policy else args.epsilon)

    def choose(s):
        a = rng.randint(6) if rng.uniform() < args.epsilon else greedy(Q[s])
        return a, policy(s, args.epsilon)[a]

    def update(t):
        end = min(t + args.n, len(R))
        if done and end == len(R):
            G = 0
        elif args.mode == "sarsa":
            G = Q[S[end], A[end]]
        else:
            G = pi(S[end]) @ Q[S[end]]
        for k in range(end - 1, t - 1, -1):
            G = R[k] + args.gamma * G
            if args.mode == "tree_backup" and k > t:
                G = pi(S[k]) @ Q[S[k]] + pi(S[k])[A[k]] * (G - Q[S[k], A[k]])
        rho = 1
        if args.off_policy and args.mode != "tree_backup":
            last = t + args.n if args.mode == "sarsa" else t + args.n - 1
            for k in range(t + 1, min(last + 1, len(A))):
                rho *= pi(S[k])[A[k]] / B[k]
        Q[S[t], A[t]] += args.alpha * rho * (G - Q[S[t], A[t]])

    for _ in range(args.episodes):
        s, done = env.reset()[0], False
        a, b = choose(s)
        S, A, B, R = [s], [a], [b], []
        while not done:
            s, r, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            S.append(s)
            R.append(r)
            if not done:
                a, b = choose(s)
                A.append(a)
                B.append(b)
            if len(R) >= args.n and not done:
                update(len(R) - args.n)
                if args.mode != "sarsa":
                    a, b = A[-1], B[-1] = choose(s)
        for t in range(max(len(R) - args.n, 0), len(R)):
            update(t)
    return Q
