"""Fresh runs that tell a mistake in exploring from a wrong greedy choice, which can look much the same."""

from typing import Any

from grader.api import EpisodicRun, Mistake, Test
from reference.mistakes.choosing import exploration_mistakes
from reference.mistakes.words import ARM_CHOICES

from .driver import BanditRun, play_bandit
from .problem import CLEAR_LEAD, Bandit

EXPLORATION_MISTAKES = exploration_mistakes(ARM_CHOICES)


def is_in_exploring(mistake: Mistake[Any]) -> bool:
    return any(mistake.name == each.name for each in EXPLORATION_MISTAKES)


def runs_of_exploring(test: Test, mistake: Mistake[Any], failed: EpisodicRun) -> list[BanditRun]:
    """With one arm far ahead, any other choice is an exploring one."""

    def play(steps: int, arms: int, epsilon: float, **problem: Any) -> BanditRun:
        bandit = Bandit(arms=arms, steps=steps, states=failed.flags.get("states", 1), **problem)
        return play_bandit(test, bandit, failed.flags | {"epsilon": epsilon, "initial": 0.0})

    runs = [play(1500, 4, epsilon, **CLEAR_LEAD) for epsilon in (0.35, 0.66)]
    # The first steps, which those leave unjudged, tell a rate that falls quickly from one that is always low.
    runs.append(play(30, 10, 0.9, mean=9))
    if mistake.name in ("epsilon_too_low", "epsilon_too_high"):  # it may be by little
        runs.append(play(4000, 16, 0.94, **CLEAR_LEAD))
    if mistake.name in ("epsilon_too_high", "explores_only_other_arms"):  # with two arms, the second doubles the rate
        runs.append(play(800, 2, 0.45, **CLEAR_LEAD))
    return runs


def confirm_choices(test: Test, mistake: Mistake[Any], failed: EpisodicRun) -> list[BanditRun]:
    """A mistake in the greedy choice is plain from the run that failed."""
    return runs_of_exploring(test, mistake, failed) if is_in_exploring(mistake) else []
