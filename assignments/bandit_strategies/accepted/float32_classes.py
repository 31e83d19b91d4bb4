"""A class for each mode, in float32, reseeded with a constant. The baseline starts at 0 and moves last."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


class Random:
    def __init__(self, args):
        self.args, self.rng = args, np.random.default_rng(7)
        self.q, self.n = np.zeros((2, args.bandits), np.float32)

    def choose(self, t):
        return self.rng.integers(len(self.q))

    def learn(self, a, r):
        self.n[a] += 1
        self.q[a] += (r - self.q[a]) / self.n[a]


class Decaying(Random):
    def choose(self, t):
        epsilon = max(self.args.epsilon_min, self.args.epsilon * self.args.decay**t)
        return super().choose(t) if self.rng.random() < epsilon else self.q.argmax()


class Softmax(Random):
    def choose(self, t):
        return np.argmax((self.q - self.q.max()) / self.args.temperature + self.rng.gumbel(size=len(self.q)))


class Ucb(Random):
    def choose(self, t):
        if len(untried := np.flatnonzero(self.n == 0)):
            return self.rng.choice(untried)
        return np.argmax(self.q + self.args.c * np.sqrt(np.log(np.float32(t + 1)) / self.n))


class Gradient(Random):
    mean = np.float32(0)

    def choose(self, t):
        self.t = t + 1
        return np.argmax(self.q + self.rng.gumbel(size=len(self.q)))

    def learn(self, a, r):
        size = np.float32(self.args.alpha) * (r - self.mean * self.args.baseline)
        self.q -= size * np.exp(self.q - np.logaddexp.reduce(self.q))
        self.q[a] += size
        self.mean += (r - self.mean) / self.t


def main(env, args):
    agent = {"random": Random, "decaying": Decaying, "softmax": Softmax, "ucb": Ucb, "gradient": Gradient}[args.mode](
        args
    )
    rewards = np.zeros(args.episode_length, np.float32)
    for t in range(args.episode_length):
        a = agent.choose(t)
        rewards[t] = env.step(a)
        agent.learn(a, rewards[t])
    return rewards.mean()
