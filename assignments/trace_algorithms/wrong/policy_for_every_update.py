"""Recomputes the target policy for each of the last updates, as after 2020."""

# edition: 2020
# diagnosis: policy_for_every_update

import argparse

import gym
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


def create_env(args, report_each=100, **kwargs):
    env = wrappers.EvaluationWrapper(gym.make("Taxi-v3"), seed=args.seed, report_each=report_each, **kwargs)
    P, states, actions = env.P, range(env.observation_space.n), range(env.action_space.n)
    N, R, D = (np.array([[P[s][a][0][field] for a in actions] for s in states]) for field in (1, 2, 3))
    return env, R, D, N


def main(args):
    generator = np.random.RandomState(args.seed)
    env, R, D, N = create_env(args)
    V = np.zeros(env.observation_space.n)
    lam = 1 if args.trace_lambda is None else args.trace_lambda
    clip = np.inf if args.vtrace_clip is None else args.vtrace_clip

    def whole_target_policy():
        epsilon = args.epsilon / 3 if args.off_policy else args.epsilon
        return (1 - epsilon) * np.eye(6)[greedy(R + (1 - D) * args.gamma * V[N])] + epsilon / 6

    for _ in range(args.episodes):
        state, done, steps = env.reset(), False, []
        while not done:
            best = greedy(R[state] + (1 - D[state]) * args.gamma * V[N[state]])
            action = best if generator.uniform() >= args.epsilon else env.action_space.sample()
            next_state, reward, done, _ = env.step(action)
            steps.append((state, action, args.epsilon / 6 + (1 - args.epsilon) * (action == best), reward))
            while len(steps) == args.n or (done and steps):
                pi = whole_target_policy()
                following = 0 if done else V[next_state]
                for s, a, b, r in reversed(steps):
                    rho = min(clip, pi[s, a] / b) if args.off_policy else 1
                    G = rho * (r + args.gamma * following) + (1 - rho) * V[s]
                    following = lam * G + (1 - lam) * V[s]
                V[s] += args.alpha * (G - V[s])
                del steps[0]
            state = next_state
    return V
