"""Monte Carlo policy iteration with ε-greedy rollouts, on a gridworld."""

import argparse

import numpy as np
from numpy.typing import ArrayLike, NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--epsilon", default=0.02, type=float, help="Probability of exploring.")
parser.add_argument("--gamma", default=0.95, type=float, help="Discount factor.")
parser.add_argument("--mc_length", default=100, type=int, help="Steps in one rollout.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of the gridworld.")
parser.add_argument("--steps", default=10, type=int, help="Rounds of evaluation and improvement.")


class GridWorld:
    """Arriving in state 6 costs 100, and arriving in state 10 earns 1. One move in five slips sideways.

    0  1  2  3
    4  #  5  6
    7  8  9 10
    """

    states = 11
    actions = 4
    action_labels = "URDL"  # up, right, down, left
    cells = [(row, column) for row in range(3) for column in range(4) if (row, column) != (1, 1)]

    def __init__(self, seed: int) -> None:
        self._generator = np.random.RandomState(seed)

    def step(self, state: int, action: int) -> tuple[float, int]:
        """Samples the reward and the next state."""
        draw = self._generator.uniform()
        turns = 0 if draw <= 0.8 else 1 if draw <= 0.9 else 3
        return self._move(state, (action + turns) % 4)

    def epsilon_greedy(self, epsilon: float, greedy_action: int) -> int:
        """With probability epsilon any action, otherwise `greedy_action`."""
        return self._generator.randint(self.actions) if self._generator.uniform() < epsilon else greedy_action

    @staticmethod
    def _move(state: int, direction: int) -> tuple[float, int]:
        row, column = GridWorld.cells[state]
        target = [(row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)][direction]
        next_state = GridWorld.cells.index(target) if target in GridWorld.cells else state
        return {6: -100.0, 10: 1.0}.get(next_state, 0.0), next_state


def argmax_with_tolerance(values: ArrayLike, axis: int = -1) -> NDArray[np.int64]:
    """The first index along `axis` whose value is within 1e-6 of the highest."""
    shortfall = np.max(values, axis=axis, keepdims=True) - np.asarray(values)
    return np.asarray((shortfall <= 1e-6).argmax(axis=axis))


def main(args: argparse.Namespace) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    env = GridWorld(args.seed)
    estimates = np.zeros((env.states, env.actions))
    policy = np.zeros(env.states, np.int64)
    for _ in range(args.steps):
        # TODO: Play an ε-greedy rollout from each state, and average its return into its first pair's estimate.
        # TODO: Make `policy` greedy, with `argmax_with_tolerance`.
        pass
    return estimates[np.arange(env.states), policy], policy


if __name__ == "__main__":
    final_values, final_policy = main(parser.parse_args())
    print(*(f"{final_values[s]:z.2f}{GridWorld.action_labels[final_policy[s]]}" for s in range(GridWorld.states)))
