"""What a bandit's `main` leaves behind: its mean reward, and its `args`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grader.api import (
    Diagnosis,
    EpisodicAudit,
    EpisodicRun,
    FaultyLine,
    Mistake,
    Test,
    Wrong,
    called_with,
    close,
    diagnose,
    expect_episodes,
    mistakes,
    numbers,
    show,
    watch,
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
                wrong = Wrong(message, diagnose(_RETURN_MISTAKES, explains))
                wrong.locate = functools.partial(_locate_mean, failed=run)
                raise wrong


def _locate_mean(test: Test, failed: EpisodicRun) -> FaultyLine | None:
    """The line that returns the result, unless the total that it reads is wrong already."""
    play, steps = failed.again or failed.shorter, len(failed.trace)
    run, recording = watch(test, lambda: play(steps) if play else failed)
    rewards, execution = run.trace.rewards, recording.last_return()
    if execution is None or close(run.returned, rewards.mean()):
        return None
    facts = f"A run's {len(rewards)} rewards add up to {rewards.sum():z.4g}, so their mean is {rewards.mean():z.4g}."
    reads = {name: value for name, value in recording.reads(execution).items() if isinstance(value, float | list)}
    if len(reads) == 1:
        [(name, value)] = reads.items()
        is_right = close(np.sum(value), rewards.sum()) or close(np.mean(value), rewards.mean())
        if not is_right and name.isidentifier() and (setter := recording.setter(name, execution)) is not None:
            estimates = isinstance(value, list) and len(value) == run.action_count
            if not estimates:
                return recording.blame(setter, f"This line left `{name}` at {show(value)}.", facts)
    return recording.blame(execution, f"This line returned {run.returned:z.4g}.", facts)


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
