"""ε-greedy action-value learning on a multi-armed bandit."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--alpha", default=0.0, type=float, help="Step size; 0 means averaging.")
parser.add_argument("--bandits", default=10, type=int, help="How many arms there are.")
parser.add_argument("--episode_length", default=1000, type=int, help="Steps in one call of main.")
parser.add_argument("--episodes", default=100, type=int, help="How often the script calls main.")
parser.add_argument("--epsilon", default=0.1, type=float, help="Probability of exploring.")
parser.add_argument("--initial", default=0.0, type=float, help="Each arm's first estimate.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")


class MultiArmedBandits:
    """Each arm pays its hidden value plus standard normal noise."""

    def __init__(self, arms: int, seed: int) -> None:
        self._arms = arms
        self._rng = np.random.RandomState(seed)
        self.reset()

    def reset(self) -> None:
        """Draws new values."""
        self._values = self._rng.standard_normal(self._arms)

    def step(self, action: int) -> float:
        return float(self._rng.normal(self._values[action]))

    def greedy(self, epsilon: float) -> bool:
        """True with probability 1 − epsilon."""
        return self._rng.uniform() >= epsilon


def main(env: MultiArmedBandits, args: argparse.Namespace) -> float:
    # TODO: Give every arm the estimate `args.initial`.
    total = 0.0
    for _ in range(args.episode_length):
        action = 0  # TODO: Choose an arm ε-greedily.
        reward = env.step(action)
        total += reward
        # TODO: Update the estimate of that arm.
    return total / args.episode_length


if __name__ == "__main__":
    script_args = parser.parse_args()
    np.random.seed(script_args.seed)
    script_env = MultiArmedBandits(script_args.bandits, script_args.seed)
    means = [main(script_env, script_args) for _ in range(script_args.episodes)]
    print(f"{np.mean(means):.2f} {np.std(means):.2f}")
