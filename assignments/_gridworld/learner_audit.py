"""The two skills of Monte Carlo policy iteration. A mistake in one keeps the credit for the other, where that shows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.api import EpisodicAudit, FaultyLine, Test, Wrong, watch

from . import learner_mistakes as known
from .learner import RolloutLearner, value_difference
from .rollouts import RolloutRun


def _audit_for(run: RolloutRun) -> EpisodicAudit:
    learner: Any = RolloutLearner
    value_mistakes, choice_mistakes = known.ESTIMATE_MISTAKES, known.POLICY_MISTAKES
    if run.settings.epsilon is not None:
        value_mistakes = value_mistakes + known.SOFT_ESTIMATE_MISTAKES
        choice_mistakes = choice_mistakes + known.EXPLORATION_MISTAKES
    return EpisodicAudit(learner, value_mistakes, choice_mistakes, compare=value_difference, draws_curve=False)


def audit_estimates(test: Test, runs: Sequence[RolloutRun]) -> None:
    """Raises `Wrong` unless the returned values are the mean returns of the student's own rollouts."""
    if not runs:
        return
    try:
        _audit_for(runs[0]).values(test, *runs)
    except Wrong as wrong:
        if runs[0].rollouts.rewards.shape[-1] != runs[0].settings.length:
            wrong.locate = lambda test: _locate_length(test, runs[0])
        raise
    # Zero is the estimate of any action that was never tried, so it can be returned without computing anything.
    if not any(run.returned.values.any() for run in runs):
        audit_policy(test, runs)


def _locate_length(test: Test, run: RolloutRun) -> FaultyLine | None:
    _, recording = watch(test, lambda: run.shorter and run.shorter(1))
    made, length = run.rollouts.rewards.shape[-1], run.settings.length
    text = f"This line ends a rollout after {made} steps. It should have {length}."
    if len({step.execution for step in recording.steps[:made]}) < made:
        return None  # the loop is in a method of the gridworld, which is not traced
    loops = recording.loops_around_step(made - 1)  # the first step may come before the loop
    return recording.blame(recording.end_of(loops[0], made), text) if loops else None


def audit_policy(test: Test, runs: Sequence[RolloutRun]) -> None:
    """Raises `Wrong` unless the rollouts and the returned policy follow from the estimates."""
    if not runs:
        return
    audit = _audit_for(runs[0])
    try:
        audit.choices(test, *runs)
    except Wrong as wrong:
        # Allowing any tie also covers for other mistakes, so it is tried only when none of those fits.
        if wrong.diagnosis is None:
            replace(audit, choice_mistakes=known.TIE_MISTAKES).choices(test, *runs)
        raise
