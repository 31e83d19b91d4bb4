"""Every test also makes sure of the episodes: their number, the lake, and the uniform behaviour policy."""

from grader.api import Test, check
from grader.audit.off_policy.audit import audit_estimates, audit_states_without_evidence, play_until_telling
from grader.audit.off_policy.runs import play


@check
def weights(test: Test) -> None:
    """Weights each return by the ratios of the steps that follow."""
    audit_estimates(play_until_telling(test), weighted=False, every_visit=False)


@check
def weighted_average(test: Test) -> None:
    """Divides by the sum of the weights."""
    audit_estimates(play_until_telling(test), every_visit=False)


@check
def every_visit(test: Test) -> None:
    """Counts every visit to a state."""
    audit_estimates(play_until_telling(test), weighted=False)


@check
def no_evidence(test: Test) -> None:
    """Starts every call from 0, and leaves states without evidence there."""
    for episodes in (60, 1, 3):
        audit_states_without_evidence(play(test, episodes))


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [*play_until_telling(test), play(test, int(test.rng.integers(5, 50)))]
    audit_estimates(runs)
    for run in runs:
        audit_states_without_evidence(run)
