"""Chapter 6: Sarsa and Q-learning on the cliff. The book draws this in Example 6.6, without a figure number."""

import random

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator

from reference.arrays import Floats
from reference.temporal_difference import QLearning, Sarsa, TemporalDifference
from reference.trace import Step

ROWS, COLUMNS = 4, 12
START, GOAL = 36, 47  # the ends of the bottom row; the cliff lies between them
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
RUNS, EPISODES = 50, 500
METHODS: dict[str, type[TemporalDifference]] = {"Sarsa": Sarsa, "Q-learning": QLearning}
_SMOOTHING = 10  # episodes


def walk(state: int, action: int) -> tuple[int, float]:
    """The next state and the reward. A fall costs 100, and leads back to the start."""
    row, column = divmod(state, COLUMNS)
    down, right = MOVES[action]
    arrival = min(max(row + down, 0), ROWS - 1) * COLUMNS + min(max(column + right, 0), COLUMNS - 1)
    return (START, -100.0) if START < arrival < GOAL else (arrival, -1.0)


def _play_episode(learner: TemporalDifference, coin: random.Random) -> float:
    def choose(state: int) -> int:
        return coin.randrange(len(MOVES)) if coin.random() < learner.epsilon else learner.greedy_action(state)

    total, state = 0.0, START
    action: int | None = choose(state)
    while action is not None:
        next_state, reward = walk(state, action)
        next_action = None if next_state == GOAL else choose(next_state)
        learner.update(Step(state, action, reward, next_state, next_state == GOAL, False, next_action))
        total += reward
        state, action = next_state, next_action
    return total


def train(method: type[TemporalDifference], rng: Generator) -> tuple[TemporalDifference, Floats]:
    """The learner after one run, and the sum of rewards in each of its episodes."""
    learner = method(ROWS * COLUMNS, len(MOVES), step_size=0.5, epsilon=0.1)
    coin = random.Random(int(rng.integers(2**63)))  # numpy is slow for one number at a time
    return learner, np.array([_play_episode(learner, coin) for _ in range(EPISODES)])


def rewards_while_learning(canvas: Figure, rng: Generator) -> None:
    """Cliff walking. Q-learning learns the path along the edge, and so falls more often than Sarsa."""
    canvas.set_size_inches(10, 5)
    axes = canvas.subplots()
    for name, method in METHODS.items():
        sums = np.mean([train(method, rng)[1] for _ in range(RUNS)], axis=0)
        smooth = np.convolve(sums, np.full(_SMOOTHING, 1 / _SMOOTHING), mode="valid")
        axes.plot(np.arange(_SMOOTHING, EPISODES + 1), smooth, label=name)
    axes.set(xlabel="Episodes", ylabel="Sum of rewards during episode", ylim=(-100, -10))
    axes.legend()


FIGURES = {"6.6": rewards_while_learning}
