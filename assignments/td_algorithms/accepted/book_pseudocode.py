"""The book's τ and T, circular buffers of integers, sums of errors, and the policy of all states at once."""

import argparse

import gymnasium as gym
import numpy as np

import npfl139

npfl139.require_version("2425.3")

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
    npfl139.startup(args.seed)
    generator = np.random.RandomState(args.seed)
    env = npfl139.EvaluationEnv(gym.make("Taxi-v3"), seed=args.seed, report_each=min(200, args.episodes))
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    n, size = args.n, args.n + 1
    S, A, R = np.zeros((3, size), dtype=np.int32)
    B = np.ones(size)

    def choose(i):
        best = greedy(Q[S[i]])
        A[i] = best if generator.uniform() >= args.epsilon else env.action_space.sample()
        B[i] = args.epsilon / env.action_space.n + (1 - args.epsilon) * (best == A[i])

    def whole_target_policy():
        policy = np.eye(env.action_space.n)[greedy(Q)]
        return policy if args.off_policy else (1 - args.epsilon) * policy + args.epsilon / env.action_space.n

    for _ in range(args.episodes):
        S[0], T, t = env.reset()[0], np.inf, 0
        choose(0)
        while t - n + 1 < T:
            if t < T:
                i = (t + 1) % size
                S[i], R[i], terminated, truncated, _ = env.step(A[t % size])
                if terminated or truncated:
                    T = t + 1
                else:
                    choose(i)
            tau, t = t - n + 1, t + 1
            if tau < 0:
                continue
            pi = whole_target_policy()
            # The return is the pair's value plus a sum of errors.
            change, weight, rho = 0.0, 1.0, 1.0
            for k in range(tau, min(tau + n, T)):
                i, j = k % size, (k + 1) % size
                ends = k + 1 == T
                expects = args.mode == "tree_backup" or (args.mode == "expected_sarsa" and k + 1 == tau + n)
                following = 0 if ends else np.sum(pi[S[j]] * Q[S[j]]) if expects else Q[S[j], A[j]]
                change += weight * (R[j] + args.gamma * following - Q[S[i], A[i]])
                weight *= args.gamma * (pi[S[j], A[j]] if args.mode == "tree_backup" else 1)
                if args.off_policy and not ends and not expects:
                    rho *= pi[S[j], A[j]] / B[j]
            Q[S[tau % size], A[tau % size]] += args.alpha * rho * change
    return Q
