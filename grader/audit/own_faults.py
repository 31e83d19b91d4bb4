"""Faults of the assignment's learner. Left unnoticed, they would fail correct work."""

from dataclasses import replace

import numpy as np

from grader.audit.choices import Choices
from grader.audit.replay import Model
from grader.audit.run import EpisodicRun
from grader.audit.unknowns import nearest_learner
from grader.errors import CannotGrade


def refuse_random_learner(run: EpisodicRun, model: Model) -> None:
    afresh = replace(run)  # with a cache of its own
    first, second = (getattr(nearest_learner(each, model), "values", None) for each in (run, afresh))
    if isinstance(first, np.ndarray) and not np.array_equal(first, np.asarray(second), equal_nan=True):
        raise CannotGrade(
            "The audit's learner learns other values each time from the same run. Its `update` must not draw random "
            "numbers, and each learner needs a table of its own. See 'What the task must state' in docs/audits.md."
        )


def refuse_broken_probabilities(choices: Choices) -> None:
    totals = choices.policy.probabilities.sum(axis=1)
    has_values = np.isfinite(choices.values).all(axis=1)  # a model of a student's mistake may overflow
    is_all_greedy = (totals > 0) & (choices.chance_of_exploring == 0)  # then only which actions are allowed counts
    broken = ~(np.isclose(totals, 1, atol=1e-3) | is_all_greedy) & choices.judged & (has_values | np.isfinite(totals))
    if broken.any():
        row = int(broken.argmax())
        raise CannotGrade(
            f"The action probabilities of the audit's learner add up to {totals[row]:.4g} on step {row + 1}. "
            "They need a row for each step, and each row must add up to 1."
        )
