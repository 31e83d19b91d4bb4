"""Every test also makes sure of the episodes: their number, the lake, and the uniform behaviour policy."""

import math
from collections.abc import Sequence
from dataclasses import replace

import estimators as known
from driver import TARGET, play
from lake import LUCK

from grader.api import (
    Change,
    Diagnosis,
    EpisodicAudit,
    EpisodicRun,
    Test,
    Wrong,
    acting_with,
    called_with,
    check,
    close,
    mistakes,
)
from reference.mistakes.returns import FIRST_STEP_SKIPPED

EPISODES = 400
# At least this share of episodes reach the goal by the target policy's actions alone: six, each with a lucky slip.
WIN_CHANCE = (LUCK / 2) ** 6
INTEGERS = Diagnosis("integer_estimates", "Your values are in an array of integers, which cuts off every fraction.")
FOLLOWS_TARGET = mistakes(
    "acts_on_target_policy",
    "You act by the target policy. Act uniformly on all four actions, and let the weights correct for that.",
    acting_with(table=TARGET),
)

AUDIT = EpisodicAudit(known.estimator, known.MISTAKES, FOLLOWS_TARGET, compare=known.difference, draws_curve=False)


def play_uniformly(test: Test, episodes: int) -> EpisodicRun:
    run = play(test, episodes)
    try:
        AUDIT.choices(test, replace(run, returned=None))
    except Wrong as wrong:
        wrong.message = f"The behaviour policy should be uniform. {wrong.message}"
        raise
    return run


def play_until_telling(test: Test) -> list[EpisodicRun]:
    """Plays until a run would show the faintest known mistake, a skipped first step. One run nearly always does."""
    runs = []
    for _ in range(math.ceil(math.log(test.spend(), (1 - WIN_CHANCE) ** EPISODES))):
        runs.append(run := play_uniformly(test, EPISODES + int(test.rng.integers(50))))
        if not close(AUDIT.learnt(run, FIRST_STEP_SKIPPED).values, AUDIT.learnt(run).values, 1e-3).all():
            return runs
    if not any(each.rewards[-1] and TARGET[each.states, each.actions].all() for run in runs for each in run.episodes):
        raise Wrong("No episode reached the goal by actions 1 and 2 alone. With uniform actions, some would have.")
    return runs


def audit_estimates(test: Test, runs: Sequence[EpisodicRun], also_allowed: Sequence[Change] = ()) -> None:
    """`also_allowed` are mistakes in skills that another test judges."""
    try:
        replace(AUDIT, tolerated=also_allowed).values(test, *runs)
    except Wrong as wrong:
        if runs[0].returned.dtype.kind == "i":
            wrong.diagnosis = INTEGERS
        raise


def audit_states_without_evidence(run: EpisodicRun) -> None:
    faults = ~known.has_evidence(run) & ~close(run.returned, 0)
    if faults.any():
        state = int(faults.argmax())
        wrong = Wrong(
            f"You returned {run.returned[state]:.5f} for state {state}. No return from it had a weight above 0, "
            "so its value should still be 0."
        )
        wrong.locate = lambda test: AUDIT.locate(test, run)
        with called_with(run.flags):
            raise wrong


@check
def weights(test: Test) -> None:
    """Weights each return by the ratios of the steps that follow."""
    audit_estimates(test, play_until_telling(test), [*known.ORDINARY, *known.ONE_VISIT, *known.ORDINARY_ONE_VISIT])


@check
def weighted_average(test: Test) -> None:
    """Divides by the sum of the weights."""
    audit_estimates(test, play_until_telling(test), known.ONE_VISIT)


@check
def every_visit(test: Test) -> None:
    """Counts every visit to a state."""
    audit_estimates(test, play_until_telling(test), known.ORDINARY)


@check
def no_evidence(test: Test) -> None:
    """Starts every call from 0, and leaves states without evidence there."""
    for episodes in (60, 1, 3):
        audit_states_without_evidence(play_uniformly(test, episodes))


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [*play_until_telling(test), play(test, int(test.rng.integers(5, 50)))]
    audit_estimates(test, runs)
    for run in runs:
        audit_states_without_evidence(run)
