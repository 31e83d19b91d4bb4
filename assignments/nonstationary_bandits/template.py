"""Tracking a bandit whose arms drift."""

import argparse

import numpy as np
from numpy.typing import NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--alpha", default=0.1, type=float, help="Step size, above 0; the average mode ignores it.")
parser.add_argument("--bandits", default=10, type=int, help="How many arms there are.")
parser.add_argument("--episode_length", default=5000, type=int, help="Steps in one call of main.")
parser.add_argument("--episodes", default=40, type=int, help="How often the script calls main.")
parser.add_argument("--epsilon", default=0.1, type=float, help="Probability of exploring.")
parser.add_argument("--initial", default=0.0, type=float, help="The first value of every estimate.")
parser.add_argument("--mode", default="constant", choices=["average", "constant", "unbiased"])
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")


class DriftingBandits:
    """Each arm pays its hidden value plus standard normal noise. The values start at 0 and take random walks."""

    def __init__(self, arms: int, seed: int) -> None:
        self._rng = np.random.RandomState(seed)
        self._values = np.zeros(arms)
        self._earned = 0.0

    def step(self, action: int) -> float:
        self._values += self._rng.normal(0, 0.03, len(self._values))
        reward = float(self._rng.normal(self._values[action]))
        self._earned += reward
        return reward

    def greedy(self, epsilon: float) -> bool:
        """True with probability 1 − epsilon."""
        return self._rng.uniform() >= epsilon


def main(env: DriftingBandits, args: argparse.Namespace) -> NDArray[np.float64]:
    estimates = np.full(args.bandits, args.initial, dtype=float)
    for _ in range(args.episode_length):
        action = 0  # TODO: Choose an arm ε-greedily.
        reward = env.step(action)
        step_size = 0.0  # TODO: Compute it as `args.mode` asks.
        estimates[action] += step_size * (reward - estimates[action])
    return estimates


if __name__ == "__main__":
    script_args = parser.parse_args()
    np.random.seed(script_args.seed)
    means = []
    for seed in np.random.randint(2**31 - 1, size=script_args.episodes):
        script_env = DriftingBandits(script_args.bandits, seed)
        main(script_env, script_args)
        means.append(script_env._earned / script_args.episode_length)
    print(f"{np.mean(means):.2f} {np.std(means):.2f}")
