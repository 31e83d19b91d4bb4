"""Recomputes the state values from the student's own episodes."""

import math
from collections.abc import Sequence

import numpy as np

from grader.audit.off_policy.mistakes import (
    FIRST_SKIPPED,
    MISTAKES,
    ONE_VISIT,
    ORDINARY,
    ORDINARY_ONE_VISIT,
    REFERENCE,
    Estimator,
)
from grader.audit.off_policy.runs import TARGET, LakeRun, play
from grader.checks.diagnosis import diagnose
from grader.checks.test import Test
from grader.checks.values import close
from grader.environments.frozen_lake import LUCK
from grader.errors import Diagnosis, Wrong
from grader.sandbox.student import called_with
from reference.arrays import Bools

_EPISODES = 400
# At least this share of episodes reach the goal by the target policy's actions alone: six, each with a lucky slip.
_WIN_CHANCE = (LUCK / 2) ** 6
_INTEGERS = Diagnosis("integer_estimates", "Your values are in an array of integers, which cuts off every fraction.")


def play_until_telling(test: Test) -> list[LakeRun]:
    """Plays until a run would show the faintest known mistake, a skipped first step. One run nearly always does."""
    runs = []
    for _ in range(math.ceil(math.log(test.spend(), (1 - _WIN_CHANCE) ** _EPISODES))):
        runs.append(run := play(test, _EPISODES + int(test.rng.integers(50))))
        if not close(run.fed_to(FIRST_SKIPPED()).values, run.fed_to(REFERENCE()).values, 1e-3).all():
            return runs
    if not any(each.rewards[-1] and TARGET[each.states, each.actions].all() for run in runs for each in run.episodes):
        raise Wrong("No episode reached the goal by actions 1 and 2 alone. With uniform actions, some would have.")
    return runs


def audit_estimates(runs: Sequence[LakeRun], *, weighted: bool = True, every_visit: bool = True) -> None:
    """Judges the states that have evidence. A skill set to False may be right or wrong: another test judges it."""
    allowed = [REFERENCE]
    if not weighted:
        allowed += ORDINARY
    if not every_visit:
        allowed += ONE_VISIT if weighted else [*ONE_VISIT, *ORDINARY_ONE_VISIT]
    if any(_explains(estimator, runs) for estimator in allowed):
        return
    run = next(run for run in runs if _faults(REFERENCE, run).any())
    state = int(np.flatnonzero(_faults(REFERENCE, run))[-1])  # the one nearest the goal has the shortest returns
    with called_with(run.flags):
        raise Wrong(
            f"You returned {run.values[state]:.5f} for state {state}, but weighted every-visit importance sampling "
            f"gives {run.fed_to(REFERENCE()).values[state]:.5f} on the episodes that you played.",
            _INTEGERS if run.integers else diagnose(MISTAKES, lambda estimator: _explains(estimator, runs)),
        )


def audit_states_without_evidence(run: LakeRun) -> None:
    faults = ~run.has_evidence & ~close(run.values, 0)
    if faults.any():
        state = int(faults.argmax())
        with called_with(run.flags):
            raise Wrong(
                f"You returned {run.values[state]:.5f} for state {state}. No return from it had a weight above 0, "
                "so its value should still be 0."
            )


def _faults(estimator: Estimator, run: LakeRun) -> Bools:
    return run.has_evidence & ~close(run.values, run.fed_to(estimator()).values)


def _explains(estimator: Estimator, runs: Sequence[LakeRun]) -> bool:
    return not any(_faults(estimator, run).any() for run in runs)
