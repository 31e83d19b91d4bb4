"""Finds the known mistakes that explain some runs.

There are about a hundred models, and replaying every run under each would cost several times the grading. So they meet
the evidence a piece at a time, and one that falls far behind the likeliest is out.
"""

from collections.abc import Sequence

from grader.audit.bandits.objections import Objection, objection_to
from grader.audit.bandits.runs import BanditModel, BanditRun
from grader.checks.choices import Choices
from grader.checks.diagnosis import FIT_LEVEL, Mistake

# In log-likelihood. The true model trails any one other this far with a chance of 3e-7.
_FAR_BEHIND = 15.0
_FIRST_LOOKS = (100, 500)  # steps past the one at fault

_Suspect = tuple[Mistake[BanditModel], list[Choices]]  # with its view of each run so far


def fitting(
    mistakes: Sequence[Mistake[BanditModel]], runs: Sequence[BanditRun], objection: Objection
) -> dict[Mistake[BanditModel], float]:
    """The mistakes that explain all runs, each with its log-likelihood."""
    failed = objection.run
    for look in _FIRST_LOOKS:
        if (steps := failed.warm_up + objection.place[1] + look) < len(failed.actions):
            mistakes = [mistake for mistake, _ in _narrow(mistakes, [failed.until(steps)])]
    runs = sorted(runs, key=lambda run: run.flags is not failed.flags)  # the one that failed tells most
    return {
        mistake: _log_likelihood(views)
        for mistake, views in _narrow(mistakes, runs)
        if not objection_to(runs, views, FIT_LEVEL, 1)
    }


def _narrow(mistakes: Sequence[Mistake[BanditModel]], runs: Sequence[BanditRun]) -> list[_Suspect]:
    suspects: list[_Suspect] = [(mistake, []) for mistake in mistakes]
    for run in runs:
        suspects = [
            (mistake, [*views, view])
            for mistake, views in suspects
            if (view := mistake.model(run).since(run.warm_up)).first_impossible() is None
        ]
        scores = [_log_likelihood(views) for _, views in suspects]
        bar = max(scores, default=0) - _FAR_BEHIND
        suspects = [suspect for suspect, score in zip(suspects, scores, strict=True) if score > bar]
    return suspects


def _log_likelihood(views: Sequence[Choices]) -> float:
    return sum(view.log_likelihood() for view in views)
