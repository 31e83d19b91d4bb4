"""Could a correct learner have made these choices?"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from grader.audit.bandits.exhibits import learning_curve
from grader.audit.bandits.objections import Objection, objection_to
from grader.audit.bandits.runs import BanditModel, BanditRun
from grader.audit.bandits.suspects import fitting
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.test import Test
from grader.errors import Failure, Wrong
from grader.sandbox.student import called_with

# Shorter runs say little about frequencies, and would only thin out the evidence of the long ones.
_LONG_RUN = 300


def audit_bandit(
    test: Test,
    runs: Sequence[BanditRun],
    mistakes: Sequence[Mistake[BanditModel]] = (),
    confirm: Callable[[str, BanditRun], Sequence[BanditRun]] | None = None,
    readings: Sequence[Mapping[str, Any]] = ({},),
) -> None:
    """Raises `Wrong` unless each run's learner could have made its choices.

    A mistake may fit a few runs by chance. `confirm` gets the likeliest one's name and the run that failed, and plays
    fresh runs that would tell it from its lookalikes. A mistake is named only if it explains those too, and the correct
    learner does not.

    Where a task can be read in several ways, `readings` gives the learner's settings for each. One must fit all runs.
    """
    objection = _objection_to_all(runs, readings, test.spend())
    shown = objection.run if objection else runs[0]
    test.draw_curve = lambda: learning_curve(shown)
    if objection is None:
        return
    test.steps = objection.steps
    fits = fitting([_reading(each, reading) for each in mistakes for reading in readings], runs, objection)
    if fits and confirm:
        try:
            fresh = confirm(max(fits, key=fits.__getitem__).name, objection.run)
        except Failure:
            fresh = []
        shows_again = _objection_to_all(fresh, readings, FIT_LEVEL)
        fits = fitting(list(fits), [*runs, *fresh], objection) if shows_again else {}
    cause = diagnose((Mistake(each.name, each.text, score) for each, score in fits.items()), float)
    with called_with(objection.run.flags):
        raise Wrong(objection.message, cause)


def _reading(mistake: Mistake[BanditModel], reading: Mapping[str, Any]) -> Mistake[BanditModel]:
    return Mistake(mistake.name, mistake.text, lambda run: mistake.model(run.with_settings(reading)))


def _objection_to_all(
    runs: Sequence[BanditRun], readings: Sequence[Mapping[str, Any]], false_fail_rate: float
) -> Objection | None:
    """A correct solution fails only if its own reading is refuted, so each may have the whole rate."""
    objections = []
    for reading in readings:
        read = [run.with_settings(reading) for run in runs]
        objection = objection_to(read, [run.correct.since(run.warm_up) for run in read], false_fail_rate, _LONG_RUN)
        if objection is None:
            return None
        objections.append(objection)
    # An earlier step may be right under the reading that lasts longest.
    return max(objections, key=lambda objection: objection.place)
