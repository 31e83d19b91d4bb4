"""Runs a bandit learner many times at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from reference.arrays import Floats, Ints
from reference.bandits import BanditLearner, Knowledge

Pull = Callable[[int, Ints], Floats]  # from the step and each run's action to each run's reward


class Performance(NamedTuple):
    """Means over the runs, for each step."""

    reward: Floats
    optimal: Floats  # the share of runs that pulled their best arm


def simulate(
    learner: BanditLearner, pull: Pull, runs: int, steps: int, rng: np.random.Generator, states: Ints | None = None
) -> tuple[Ints, Floats]:
    """The actions and rewards, each (runs, steps). A contextual bandit has `states`: each step's, for all runs."""
    actions, rewards = zip(*_play(learner, pull, runs, steps, rng, states), strict=True)
    return np.array(actions).T, np.array(rewards).T


def run_testbed(
    learner: BanditLearner, rng: np.random.Generator, runs: int = 2000, steps: int = 1000, mean: float = 0.0
) -> Performance:
    """The book's testbed (section 2.3). Each run has its own true values, from N(mean, 1); rewards add N(0, 1)."""
    values = rng.normal(mean, 1, (runs, learner.arms))
    best, first_arms = values.argmax(axis=1), np.arange(runs) * learner.arms

    def pull(step: int, actions: Ints) -> Floats:
        return values.take(first_arms + actions) + rng.standard_normal(runs)

    played = _play(learner, pull, runs, steps, rng)
    totals = np.array([(rewards.sum(), np.count_nonzero(actions == best)) for actions, rewards in played])
    return Performance(*totals.T / runs)


def _play(
    learner: BanditLearner, pull: Pull, runs: int, steps: int, rng: np.random.Generator, states: Ints | None = None
) -> Iterator[tuple[Ints, Floats]]:
    by_state: dict[int, Knowledge] = defaultdict(lambda: learner.start(runs))
    for step in range(steps):
        knowledge = by_state[0 if states is None else states[step]]
        actions = learner.act(knowledge, rng)
        rewards = pull(step, actions)
        learner.update(knowledge, actions, rewards)
        yield actions, rewards
