"""Plays a run under the tracer. Correct work imports no more of this package than this file."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from grader.checks.test import Test

if TYPE_CHECKING:
    from grader.audit.locating.recording import Recording
    from grader.audit.locating.statements import Statements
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


@functools.lru_cache(maxsize=1)
def _statements(layout: "Layout", templates: tuple["Source", ...]) -> "Statements":
    from grader.audit.locating.statements import Statements

    return Statements(layout, templates)
