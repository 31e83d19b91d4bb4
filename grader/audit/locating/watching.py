"""Plays a run under the tracer. Correct work imports no more of this package than this file."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from grader.checks.test import Test
from grader.errors import FaultyLine

if TYPE_CHECKING:
    from grader.audit.locating.recording import Recording
    from grader.audit.locating.statements import Statements
    from grader.audit.run import EpisodicRun
    from grader.submission.layout import Layout
    from grader.submission.sources import Source

_Result = TypeVar("_Result")


def watch(
    test: Test, play: Callable[[], _Result], shapes: Sequence[tuple[int, ...]] = ()
) -> tuple[_Result, "Recording"]:
    """Calls `play`, which runs the student's code. Returns its result, and a `Recording` of each statement that ran.

    Use it in the function that you set as `locate` on a `Wrong`. The student's arrays, lists and dictionaries that fit
    one of the `shapes` are the recording's `tables`. Keep the run short: only some thousand statements are recorded.
    """
    from grader.audit.locating.recording import Recording
    from grader.sandbox.worker import tracer
    from grader.submission.wanted import wanted_by

    student = test.student
    statements = _statements(student.layout, wanted_by(test.assignment).templates)
    student.run(tracer.start, statements.plan, shapes, test.tracing_budget)
    try:
        result = play()
    finally:
        log: tracer.Log = student.run(tracer.stop, returns=tracer.Log)
        test.tracing_budget -= log.work
    return result, Recording(log, statements, student.layout)


def locate_choice(
    test: Test, run: "EpisodicRun", wrong_step: Callable[["EpisodicRun"], tuple[int, str] | None]
) -> FaultyLine | None:
    """The line that made a choice which a check of your own refuses, in a fresh run like this one.

    `wrong_step(fresh_run)` gives the row of such a step in the trace and a sentence on it, or None if there is none.
    """
    from grader.audit.locating.origins import Origins

    play, planned = run.again or run.shorter, run.planned
    if play is None or not planned:
        return None
    fresh, recording = watch(test, lambda: play(planned))
    if (found := wrong_step(fresh)) is None or found[0] >= len(recording.steps):
        return None
    execution = Origins(recording, fresh.trace).of_step(found[0], thorough=True)
    place = fresh.describe_place(found[0]).lower()
    return None if execution is None else recording.blame(execution, f"In another run, at {place}: {found[1]}")


@functools.lru_cache(maxsize=1)
def _statements(layout: "Layout", templates: tuple["Source", ...]) -> "Statements":
    from grader.audit.locating.statements import Statements

    return Statements(layout, templates)
