"""ε-greedy learning on a contextual bandit."""

import argparse

import numpy as np
from numpy.typing import NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--alpha", default=0.0, type=float, help="Step size; 0 means averaging.")
parser.add_argument("--bandits", default=10, type=int, help="How many arms there are.")
parser.add_argument("--episode_length", default=2000, type=int, help="Steps in one call of main.")
parser.add_argument("--episodes", default=100, type=int, help="How often the script calls main.")
parser.add_argument("--epsilon", default=0.1, type=float, help="Probability of exploring.")
parser.add_argument("--initial", default=0.0, type=float, help="The first value of every estimate.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")
parser.add_argument("--states", default=4, type=int, help="How many states there are.")


class ContextualBandits:
    """In each state, each arm pays a hidden value of its own plus standard normal noise."""

    def __init__(self, states: int, arms: int, seed: int) -> None:
        self._rng = np.random.RandomState(seed)
        self._values = self._rng.standard_normal((states, arms))
        self._earned = 0.0
        self.state = self._rng.randint(states)

    def step(self, action: int) -> float:
        """Pulls an arm in `state`, and then moves to a random state."""
        reward = float(self._rng.normal(self._values[self.state, action]))
        self._earned += reward
        self.state = self._rng.randint(len(self._values))
        return reward

    def greedy(self, epsilon: float) -> bool:
        """True with probability 1 − epsilon."""
        return self._rng.uniform() >= epsilon


def main(env: ContextualBandits, args: argparse.Namespace) -> NDArray[np.float64]:
    estimates = np.full((args.states, args.bandits), args.initial, dtype=float)
    for _ in range(args.episode_length):
        action = 0  # TODO: Choose an arm ε-greedily for `env.state`.
        env.step(action)  # TODO: Use the reward to update the arm's estimate in the state where it was pulled.
    return estimates


if __name__ == "__main__":
    script_args = parser.parse_args()
    np.random.seed(script_args.seed)
    means = []
    for seed in np.random.randint(2**31 - 1, size=script_args.episodes):
        script_env = ContextualBandits(script_args.states, script_args.bandits, seed)
        main(script_env, script_args)
        means.append(script_env._earned / script_args.episode_length)
    print(f"{np.mean(means):.2f} {np.std(means):.2f}")
