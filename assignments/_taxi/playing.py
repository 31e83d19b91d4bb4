"""Plays `main(args)` on a road, and keeps the runs in which every correct solution computes the same values."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from _taxi.road import MAX_STEPS, Road
from grader.api import EPSILON_GREEDY_MISTAKES, EpisodicRun, Option, Test, odd_value, play_own_env
from reference.behaviour import EpsilonGreedy, Situations
from reference.changes import Mistake, acting_with
from reference.mistakes.bootstrapping import order_mistakes
from reference.policies import best_actions

POLICY_ONCE_A_STEP = Option("policy_once_a_step", bool, default=False)

_TRIES = 5
_ROUNDING = 2e-6  # of values of size 1. It covers float32, and an argmax with or without the task's tolerance
_DIVERGED = 2000  # ratios can blow values up, and then rounding outgrows the smaller ones


def usual_flags(test: Test, episodes: int) -> dict[str, Any]:
    """Settings that no student would hard-code."""
    alpha, epsilon, gamma = odd_value(test, 0.32, 0.48), odd_value(test, 0.32, 0.48), odd_value(test, 0.82, 0.89)
    return {"alpha": alpha, "episodes": episodes, "epsilon": epsilon, "gamma": gamma, "n": 1, "off_policy": False}


def play(test: Test, flags: dict[str, Any], **road: Any) -> EpisodicRun:
    return play_own_env(test, "Taxi-v3", partial(Road, test.seed(), **road), flags, max_episode_steps=MAX_STEPS)


def first_clear(play_once: Callable[[], EpisodicRun], is_unclear: Callable[[EpisodicRun], bool]) -> list[EpisodicRun]:
    """One run that rounding cannot have tipped, or none if several in a row were unclear."""
    for _ in range(_TRIES):
        if not is_unclear(run := play_once()):
            return [replace(run, again=None)]  # a longer look might not be clear
    return []


def rounding_may_tip(
    learner: Any,
    run: EpisodicRun,
    row_of: Callable[[int], list[float]],
    surely_equal: Callable[[int, int, int], bool],
) -> bool:
    """Replays a run, and says if an update depended on which of two nearly equal actions was the greedy one.

    `row_of(state)` gives the action values. `surely_equal(state, action, other)` says that a tie is exact in any
    arithmetic, so that the first action must win it.
    """
    greedy_action = learner.greedy_action
    gaps, sizes = [np.inf], [1.0]

    def watched(state: int) -> int:
        row, best = row_of(state), greedy_action(state)
        far_below = row[best] - _ROUNDING * _DIVERGED
        for other, value in enumerate(row):
            if value > far_below and other != best and not surely_equal(state, best, other):
                gaps.append(abs(row[best] - value))
        sizes.append(max(max(row), -min(row)))
        return int(best)

    learner.greedy_action = watched
    with np.errstate(all="ignore"):
        for step in run.trace.steps:
            learner.update(step)
    largest = max(*sizes, np.abs(learner.values).max())
    return bool(largest > _DIVERGED or min(gaps) < _ROUNDING * largest)


def _first_of_equals(self: EpsilonGreedy, situations: Situations, tolerance: Any) -> Any:
    values = situations.values
    equals_an_earlier = np.tril(values[:, :, None] == values[:, None, :], k=-1).any(axis=2)
    return best_actions(values, tolerance) & ~equals_an_earlier


# Only for `usual_flags`. With round settings, two values can be equal by chance, and not so in a student's arithmetic.
FIRST_OF_EQUALS = acting_with(greedy=_first_of_equals)
_TIES_NOT_LOWEST = Mistake(
    "ties_not_lowest",
    "Your actions point to another way of breaking ties. Of equally good actions, the greedy one is the first.",
    acting_with(greedy=EpsilonGreedy.greedy),
)
CHOICE_MISTAKES = [*EPSILON_GREEDY_MISTAKES, *order_mistakes(), _TIES_NOT_LOWEST]
