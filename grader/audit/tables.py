"""Compares the table that the student's code returned with a learner's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.audit.dictionaries import has_dictionary
from grader.audit.replay import Model
from grader.audit.run import EpisodicRun
from grader.checks.values import close
from grader.errors import Wrong
from reference.arrays import Floats

# Says how a run's result differs from what a learner made of that run. None if they agree.
Compare = Callable[[EpisodicRun, Any], str | None]

_QUOTED_STEPS = 10


def has_table(run: EpisodicRun) -> bool:
    """Code that returns nothing, or one number such as its mean reward, shows its values only in its choices."""
    return not isinstance(run.returned, int | float | None)


def returned_table(run: EpisodicRun, model: Model, learner: Any) -> Floats:
    """In the shape of the learner's. An entry that was never learnt may be missing from a dictionary, or NaN there."""
    expected = np.asarray(learner.values)
    if not has_dictionary(run.returned):
        return run.table(expected.shape)
    blank = np.asarray(model.new_learner(run).values)
    table = run.table(expected.shape, blank)
    return np.where(np.isnan(table) & (expected == blank), blank, table)


def table_difference(run: EpisodicRun, model: Model, learner: Any, symbol: str) -> str | None:
    expected = np.asarray(learner.values)
    try:
        returned = returned_table(run, model, learner)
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
