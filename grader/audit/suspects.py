"""Finds the known mistakes that explain some runs' choices.

There may be a hundred, and replaying every run under each would cost several times the grading. So they meet the
evidence a piece at a time, and one that falls far behind the likeliest is out.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from grader.audit.choices import Choices
from grader.audit.objections import Objection, examine
from grader.audit.replay import Model
from grader.audit.run import EpisodicRun
from grader.audit.unknowns import choices_under
from grader.checks.diagnosis import FIT_LEVEL, Mistake

# In log-likelihood. The true model trails any one other this far with a chance of 3e-7.
_FAR_BEHIND = 15.0
_AS_FREE = 1.05  # greedy actions, as a multiple of the other model's
_FIRST_LOOKS = (100, 500)  # steps past the one at fault

_Suspect = tuple[Mistake[Model], list[Choices]]  # with its view of each run so far


def explaining(
    mistakes: Sequence[Mistake[Model]], runs: Sequence[EpisodicRun], objection: Objection
) -> dict[Mistake[Model], float]:
    """The mistakes that explain all runs, each with its log-likelihood."""
    failed = objection.choices.run
    first_doubt = objection.row if objection.row is not None else int(objection.choices.judged.argmax())
    for look in _FIRST_LOOKS:
        if first_doubt + look < len(failed.trace):
            mistakes = [mistake for mistake, _ in _narrow(mistakes, [failed], first_doubt + look)]
    failed_first = sorted(runs, key=lambda run: run is not failed)
    return {
        mistake: _log_likelihood(views)
        for mistake, views in _narrow(mistakes, failed_first)
        if not examine(views, FIT_LEVEL).objection
    }


def _narrow(
    mistakes: Sequence[Mistake[Model]], runs: Sequence[EpisodicRun], steps: int | None = None
) -> list[_Suspect]:
    suspects: list[_Suspect] = [(mistake, []) for mistake in mistakes]
    for run in runs:
        replayed = ((mistake, [*views, choices_under(run, mistake.model, steps)]) for mistake, views in suspects)
        suspects = [(mistake, views) for mistake, views in replayed if views[-1].first_impossible() is None]
        suspects = _not_far_behind(suspects)
    return suspects


def _not_far_behind(suspects: list[_Suspect]) -> list[_Suspect]:
    """Ties are free, so a model with many of them is likely whatever was chosen. It cannot put one with fewer out."""
    scores = np.array([_log_likelihood(views) for _, views in suspects])
    freedom = np.array([sum(np.count_nonzero(view.policy.greedy) for view in views) for _, views in suspects])
    beaten = (scores > scores[:, None] + _FAR_BEHIND) & (freedom <= _AS_FREE * freedom[:, None])
    return list(compress(suspects, ~beaten.any(axis=1)))


def _log_likelihood(views: Sequence[Choices]) -> float:
    return sum(view.log_likelihood for view in views)
