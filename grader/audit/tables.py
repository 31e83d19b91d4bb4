"""Compares the table that the student's code returned with a learner's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.audit.run import EpisodicRun
from grader.checks.values import close, numbers
from grader.errors import Wrong

# Says how a run's result differs from what a learner made of that run. None if they agree.
Compare = Callable[[EpisodicRun, Any], str | None]

_QUOTED_STEPS = 10


def has_table(run: EpisodicRun) -> bool:
    """Code that returns nothing, or one number such as its mean reward, shows its values only in its choices."""
    return not isinstance(run.returned, int | float | None)


def table_difference(run: EpisodicRun, learner: Any, symbol: str) -> str | None:
    expected = np.asarray(learner.values)
    shape = expected.shape[1:] if expected.ndim > 1 and len(expected) == 1 else expected.shape
    try:
        returned = numbers(run.returned, shape, "The result").reshape(expected.shape)
    except Wrong as unreadable:
        return unreadable.message
    agree = close(returned, expected) | (np.isnan(returned) & np.isnan(expected))
    if agree.all():
        return None
    entry = tuple(np.argwhere(~agree)[0].tolist())
    return (
        f"Your code returned {run.describe_entry(symbol, entry)} = {returned[entry]:.5f}, but its {run.unit}s give "
        f"{expected[entry]:.5f}. Entries that differ: {np.count_nonzero(~agree)} of {agree.size}.{_quoted(run)}"
    )


def _quoted(run: EpisodicRun) -> str:
    """An episode that is short enough to work through on paper."""
    if len(run.trace) > _QUOTED_STEPS or len(run.episodes) > 1:
        return ""
    steps = (f"({step.state}, {step.action}, {step.reward:.4f})" for step in run.trace.steps)
    return "\nIts steps, as (state, action, reward): " + ", ".join(steps)
