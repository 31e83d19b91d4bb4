"""Keeps a plain bandit learner for each state, in float32, and returns a list of arrays."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed", "states"):
    parser.add_argument(f"--{name}", type=int)


class Learner:
    def __init__(self, args, rng):
        self.args, self.rng = args, rng
        self.q, self.n = np.full(args.bandits, args.initial, np.float32), np.zeros(args.bandits, int)

    def play(self, env):
        a = self.q.argmax() if env.greedy(self.args.epsilon) else self.rng.integers(len(self.q))
        self.n[a] += 1
        self.q[a] += (self.args.alpha or 1 / self.n[a]) * (env.step(a) - self.q[a])


def main(env, args):
    rng = np.random.default_rng(args.seed)
    learners = [Learner(args, rng) for _ in range(args.states)]
    for _ in range(args.episode_length):
        learners[env.state].play(env)
    return [learner.q for learner in learners]
