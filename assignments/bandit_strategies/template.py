"""Five ways to choose an arm of a multi-armed bandit."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--alpha", default=0.1, type=float, help="gradient: the step size.")
parser.add_argument("--bandits", default=10, type=int, help="How many arms there are.")
parser.add_argument("--baseline", default=1, type=int, help="gradient: 1 for a baseline, 0 for none.")
parser.add_argument("--c", default=2.0, type=float, help="ucb: the weight of the bonus.")
parser.add_argument("--decay", default=0.99, type=float, help="decaying: the factor for each step.")
parser.add_argument("--episode_length", default=1000, type=int, help="Steps in one call of main.")
parser.add_argument("--episodes", default=100, type=int, help="How often the script calls main.")
parser.add_argument("--epsilon", default=1.0, type=float, help="decaying: epsilon on the first step.")
parser.add_argument("--epsilon_min", default=0.01, type=float, help="decaying: the lowest epsilon.")
parser.add_argument("--mode", default="random", choices=["random", "decaying", "softmax", "ucb", "gradient"])
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")
parser.add_argument("--temperature", default=0.2, type=float, help="softmax: the temperature.")


class MultiArmedBandits:
    """Each arm pays its hidden value plus standard normal noise."""

    def __init__(self, arms: int, seed: int) -> None:
        self._rng = np.random.RandomState(seed)
        self._values = self._rng.standard_normal(arms)

    def step(self, action: int) -> float:
        return float(self._rng.normal(self._values[action]))

    def greedy(self, epsilon: float) -> bool:
        """True with probability 1 − epsilon."""
        return self._rng.uniform() >= epsilon


def main(env: MultiArmedBandits, args: argparse.Namespace) -> float:
    # TODO: Start the estimates, counts and preferences at 0.
    total = 0.0
    for _ in range(args.episode_length):
        # Modes are graded one by one, so you can start with a single one.
        action = 0  # TODO: Choose an arm as `args.mode` asks.
        reward = env.step(action)
        total += reward
        # TODO: Learn from the reward.
    return total / args.episode_length


if __name__ == "__main__":
    script_args = parser.parse_args()
    np.random.seed(script_args.seed)
    seeds = np.random.randint(2**31 - 1, size=script_args.episodes)
    means = [main(MultiArmedBandits(script_args.bandits, seed), script_args) for seed in seeds]
    print(f"{np.mean(means):.2f} {np.std(means):.2f}")
