"""Policy iteration with exact evaluation, on a gridworld."""

import argparse

import numpy as np
from numpy.typing import ArrayLike, NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--gamma", default=0.95, type=float, help="Discount factor.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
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

    @staticmethod
    def step(state: int, action: int) -> list[tuple[float, float, int]]:
        """The probability, reward and next state of each outcome. Two outcomes may share a next state."""
        slips = ((0.8, 0), (0.1, 1), (0.1, 3))
        return [(probability, *GridWorld._move(state, (action + turns) % 4)) for probability, turns in slips]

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
    values = np.zeros(GridWorld.states)
    policy = np.zeros(GridWorld.states, np.int64)
    for _ in range(args.steps):
        # TODO: Solve the linear system for the `values` of `policy`.
        # TODO: Make `policy` greedy, with `argmax_with_tolerance`.
        pass
    return values, policy


if __name__ == "__main__":
    final_values, final_policy = main(parser.parse_args())
    print(*(f"{final_values[s]:z.2f}{GridWorld.action_labels[final_policy[s]]}" for s in range(GridWorld.states)))
