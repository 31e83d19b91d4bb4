"""The two skills of Monte Carlo policy iteration. A mistake in one keeps the credit for the other, where that shows."""

from collections.abc import Sequence
from typing import NoReturn

from grader.audit.gridworld import learner_mistakes as known
from grader.audit.gridworld.answers import LATER_TIES
from grader.audit.gridworld.learner import Learner, Replay
from grader.audit.gridworld.rollouts import Run
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.test import Test
from grader.errors import Wrong
from grader.sandbox.student import called_with


def audit_estimates(test: Test, runs: Sequence[Run]) -> None:
    """Raises `Wrong` unless the returned values are the mean returns of the student's own rollouts."""
    for run in runs:
        if message := Replay(Learner(), run).against_values():
            _fail(runs, run, message)
    # Zero is the estimate of any action that was never tried, so it can be returned without computing anything.
    if not any(run.answer.values.any() for run in runs):
        audit_policy(test, runs)


def audit_policy(test: Test, runs: Sequence[Run]) -> None:
    """Raises `Wrong` unless the rollouts and the returned policy follow from the estimates."""
    rate = test.spend() / max(len(runs), 1)
    for run in runs:
        if message := Replay(Learner(), run).against_policy(rate):
            if any(_fit(runs, mistake.model, rate) is not None for mistake in _estimate_mistakes(run)):
                test.note("Your policy is right for your own estimates, but those are not. See the test of estimates.")
                return
            _fail(runs, run, message)


def _estimate_mistakes(run: Run) -> list[Mistake[Learner]]:
    return known.ESTIMATE_MISTAKES + ([] if run.settings.epsilon is None else known.SOFT_ESTIMATE_MISTAKES)


def _fail(runs: Sequence[Run], failed: Run, message: str) -> NoReturn:
    mistakes = _estimate_mistakes(failed) + known.POLICY_MISTAKES
    if failed.settings.epsilon is not None:
        mistakes += known.EXPLORATION_MISTAKES
    fits = [Mistake(each.name, each.text, _fit(runs, each.model, FIT_LEVEL)) for each in mistakes]
    fits = [each for each in fits if each.model is not None]
    # Allowing any tie also covers for other mistakes, which explain the very actions that were taken.
    specific = [each for each in fits if each.name != LATER_TIES[0]]
    with called_with(failed.flags):
        raise Wrong(message, diagnose(specific or fits, lambda likelihood: likelihood))


def _fit(runs: Sequence[Run], learner: Learner, false_fail_rate: float) -> float | None:
    """The log-likelihood of the actions, if the learner explains every run."""
    likelihood = 0.0
    for run in runs:
        replay = Replay(learner, run)
        if replay.against_values() or replay.against_policy(false_fail_rate):
            return None
        likelihood += replay.choices.log_likelihood()
    return likelihood
