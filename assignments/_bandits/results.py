"""What a bandit's `main` leaves behind: its mean reward, and its `args`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grader.api import (
    Diagnosis,
    EpisodicAudit,
    EpisodicRun,
    Mistake,
    Test,
    Wrong,
    called_with,
    close,
    diagnose,
    expect_episodes,
    mistakes,
    numbers,
)
from reference.arrays import Floats

from .driver import BanditRun, play_bandit

_RETURN_MISTAKES: list[Mistake[Callable[[Floats], float]]] = [
    Mistake("returns_the_sum", "You return the sum of the rewards. Divide it by the number of steps.", np.sum),
    Mistake("returns_last_reward", "You return the last reward, not the mean of all.", lambda rewards: rewards[-1]),
    *mistakes(
        "wrong_divisor",
        "You divide the rewards' sum by the wrong number. Use episode_length.",
        lambda rewards: rewards.sum() / (len(rewards) + 1),
        lambda rewards: rewards.sum() / (len(rewards) - 1),
        lambda rewards: rewards.sum() / 1000,
    ),
]
_CHANGES_ARGS = Diagnosis(
    "changes_args",
    "`main` changes `args`, so its next call starts from other settings. Copy a value before you change it.",
)
_STEPS_OF_REPEATED_CALLS = 30_000


def expect_mean_reward(*runs: EpisodicRun) -> None:
    """Raises `Wrong` unless each run played all its steps and returned their mean reward."""

    def explains(model: Callable[[Floats], float]) -> bool:
        return all(isinstance(run.returned, float) and close(run.returned, model(run.trace.rewards)) for run in runs)

    for run in runs:
        expect_episodes(run)
        with called_with(run.flags):
            returned, mean = numbers(run.returned, (), "The result of `main`"), run.trace.rewards.mean()
            if not close(returned, mean):
                message = f"`main` returned {returned:.5f}, but its mean reward was {mean:.5f}."
                raise Wrong(message, diagnose(_RETURN_MISTAKES, explains))


def expect_reusable_args(test: Test, audit: EpisodicAudit, runs: Sequence[BanditRun]) -> None:
    """The script calls `main` many times with one `args`. Code that changes it must still be right in the last call."""
    for run in runs:
        if not run.changed_args:
            continue
        calls = min(max(_STEPS_OF_REPEATED_CALLS // run.planned, 2), 100)
        last = replace(play_bandit(test, run.bandit, run.flags, calls=calls), again=None)
        try:
            replace(audit, value_mistakes=(), choice_mistakes=()).choices(test, last)
        except Wrong as wrong:
            raise Wrong(f"In call {calls} with the same `args`: {wrong.message}", _CHANGES_ARGS) from None
