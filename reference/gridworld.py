"""The course's gridworld. Arriving in state 6 costs 100, arriving in state 10 earns 1, and nothing terminates.

0  1  2  3
4  #  5  6
7  8  9 10
"""

import itertools

import numpy as np

from reference.mdp import FiniteMDP

CELLS = [(row, column) for row in range(3) for column in range(4) if (row, column) != (1, 1)]
MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
STATES, ACTIONS = len(CELLS), len(MOVES)
SLIPS = {0: 0.8, 1: 0.1, 3: 0.1}  # quarter turns clockwise from the action, and their probabilities
REWARDS = np.array([{6: -100.0, 10: 1.0}.get(state, 0.0) for state in range(STATES)])  # for arriving in each state

# (states, directions): where a move ends. A blocked one stays.
NEIGHBOURS = np.array(
    [
        [
            CELLS.index(cell) if (cell := (row + down, column + right)) in CELLS else state
            for down, right in MOVES.values()
        ]
        for state, (row, column) in enumerate(CELLS)
    ]
)


def _tables() -> FiniteMDP:
    transitions = np.zeros((STATES, ACTIONS, STATES))
    for state, action, (turns, probability) in itertools.product(range(STATES), range(ACTIONS), SLIPS.items()):
        transitions[state, action, NEIGHBOURS[state, (action + turns) % ACTIONS]] += probability
    return FiniteMDP(transitions, np.broadcast_to(REWARDS, transitions.shape))


GRIDWORLD = _tables()


class GridWorld:
    """Samples the gridworld, with the same draws as the course's class."""

    states, actions = STATES, ACTIONS

    def __init__(self, seed: int) -> None:
        self._rng = np.random.RandomState(seed)

    def step(self, state: int, action: int) -> tuple[float, int]:
        """The reward and the next state."""
        draw = self._rng.random_sample()
        turns = 0 if draw <= 0.8 else 1 if draw <= 0.9 else 3
        next_state = NEIGHBOURS.item(state, (action + turns) % ACTIONS)
        return REWARDS.item(next_state), next_state

    def epsilon_greedy(self, epsilon: float, action: int) -> int:
        return self._rng.randint(ACTIONS) if self._rng.random_sample() < epsilon else action
