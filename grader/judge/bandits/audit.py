"""Could a correct learner have made these choices?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from grader.errors import Failure, Wrong
from grader.judge.bandits.exhibits import learning_curve, steps_table
from grader.judge.bandits.runs import BanditRun
from grader.judge.choices import Choices
from grader.judge.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.judge.evalues import refuting, tally
from grader.judge.test import Test
from grader.report import StepTable
from grader.run.student import called_with
from reference.bandits import EpsilonGreedy

# What a learner, right or mistaken, would have done in a run.
BanditModel = Callable[[BanditRun], Choices]

# Shorter runs say little about frequencies, and would only thin out the evidence of the long ones.
_LONG_RUN = 300


class _Objection(NamedTuple):
    run: BanditRun
    message: str
    steps: StepTable | None = None
    place: tuple[float, int] = (np.inf, 0)  # the call and step, if a single choice is at fault


def audit_bandit(
    test: Test,
    runs: Sequence[BanditRun],
    mistakes: Sequence[Mistake[BanditModel]] = (),
    confirm: Callable[[str, BanditRun], Sequence[BanditRun]] | None = None,
    readings: Sequence[Mapping[str, Any]] = ({},),
) -> None:
    """Raises `Wrong` unless each run's learner could have made its choices.

    A mistake may fit a few runs by chance. `confirm` gets its name and the run that failed, and plays fresh runs that
    would tell it from its lookalikes. It is named only if it explains those too.

    Where a task can be read in several ways, `readings` gives the learner's settings for each. One must fit all runs.
    """

    def fit(runs: Sequence[BanditRun], model: BanditModel) -> float | None:
        scores = (_fit(_read(runs, reading), model) for reading in readings)
        return next((score for score in scores if score is not None), None)

    objection = _objection_to_all([_read(runs, reading) for reading in readings], test.spend())
    shown = objection.run if objection else runs[0]
    test.draw_curve = lambda: learning_curve(shown)
    if objection is None:
        return
    run, message, test.steps, _ = objection
    cause = diagnose(mistakes, lambda model: fit(runs, model))
    if cause and confirm:
        try:
            more = [*runs, *confirm(cause.name, run)]
        except Failure:
            cause = None
        else:
            again = diagnose(mistakes, lambda model: fit(more, model))
            cause = again if again and again.name == cause.name else None
    with called_with(run.flags):
        raise Wrong(message, cause)


def _read(runs: Sequence[BanditRun], reading: Mapping[str, Any]) -> Sequence[BanditRun]:
    return [replace(run, learner=replace(run.learner, **reading)) for run in runs] if reading else runs


def _objection_to_all(readings: Sequence[Sequence[BanditRun]], false_fail_rate: float) -> _Objection | None:
    """A correct solution fails only if its own reading is refuted, so each may have the whole rate."""
    objections = []
    for runs in readings:
        objection = _objection(runs, [_view(run, _correct) for run in runs], false_fail_rate, _LONG_RUN)
        if objection is None:
            return None
        objections.append(objection)
    # An earlier step may be right under the reading that lasts longest.
    return max(objections, key=lambda objection: objection.place)


def _correct(run: BanditRun) -> Choices:
    return run.choices(run.learner)


def _view(run: BanditRun, model: BanditModel) -> Choices:
    return model(run).since(run.warm_up)


def _fit(runs: Sequence[BanditRun], model: BanditModel) -> float | None:
    views = []
    for run in runs:
        views.append(_view(run, model))
        if views[-1].first_impossible() is not None:
            return None
    return None if _objection(runs, views, FIT_LEVEL, 1) else sum(map(Choices.log_likelihood, views))


def _objection(
    runs: Sequence[BanditRun], views: Sequence[Choices], false_fail_rate: float, long_run: int
) -> _Objection | None:
    def not_greedy(number: int, step: int) -> _Objection:
        run, view = runs[number], views[number]
        place = f"Call {number + 1}, step" if len(runs) > 1 else "Step"
        message = f"{place} {view.first_step + step}: {_why_not(run, view, step)}."
        return _Objection(run, message, steps_table(run, view, step), (number, step))

    for number, view in enumerate(views):
        if (step := view.first_impossible()) is not None:
            return not_greedy(number, step)

    disobeyed = [view.explored & run.told_greedy[run.warm_up :] for run, view in zip(runs, views, strict=True)]
    if any(map(np.any, disobeyed)) and _heeds_the_coin(runs, views, false_fail_rate / 2):
        number = next(number for number, steps in enumerate(disobeyed) if steps.any())
        return not_greedy(number, int(disobeyed[number].argmax()))

    # Each run is a bet of its own. A student who reseeds with a constant repeats the same draws in every call.
    long_runs = [(run, view) for run, view in zip(runs, views, strict=True) if len(view.actions) >= long_run]
    for run, view in long_runs:
        if found := refuting(view.tallies(), false_fail_rate / 2 / len(long_runs)):
            return _Objection(run, str(found))
    return None


def _why_not(run: BanditRun, view: Choices, step: int) -> str:
    pulled = f"you pulled arm {view.actions[step]}"
    if run.bandit.states > 1:
        pulled = f"in state {run.states[run.warm_up + step]}, {pulled}"
    if isinstance(run.learner, EpsilonGreedy):
        return f"{pulled} on a greedy step, but your rewards so far make {view.contrast(step)}"
    if np.isposinf(view.values[step]).any():
        return f"{pulled} again, but arm {view.values[step].argmax()} is still untried"
    return f"{pulled}, but the {view.measure}s from your rewards so far make {view.contrast(step)}"


def _heeds_the_coin(runs: Sequence[BanditRun], views: Sequence[Choices], false_fail_rate: float) -> bool:
    """Asking `env.greedy` and then tossing one's own coin is correct, so its answers bind only code that heeds them.

    For code that does not, each answer is "explore" with chance ε whatever the action was. The coins are the
    environment's, so runs can be pooled.
    """
    chances = np.concatenate([run.asked[run.warm_up :] * float(run.flags.get("epsilon", 0)) for run in runs])
    told_to_explore = np.concatenate([~run.told_greedy[run.warm_up :] for run in runs])
    explored = np.concatenate([view.explored for view in views])
    tallies = [tally("", chances * among, told_to_explore) for among in (explored, ~explored)]
    return tallies[0].observed > tallies[0].expected and refuting(tallies, false_fail_rate) is not None
