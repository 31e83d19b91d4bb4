"""Puts a student process's end into words: the student's own lines, none of ours, and the cause where it is known."""

import signal

from grader.assignment.spec import Limits
from grader.errors import Failure
from grader.sandbox import wire
from grader.sandbox.causes import BROKEN_CELL, SCRATCH_FULL, cause_of, what_is_missing
from grader.sandbox.watchdog import Limit
from grader.submission.layout import Layout
from grader.submission.newer_syntax import needs_newer_python

_OWN_WORDS = ("Unusable", "OutputLimitExceeded", "NeedsExperiment")  # raised by the worker, as full sentences


def raised(report: wire.Raised, layout: Layout, limits: Limits) -> Failure:
    frames = _own_frames(report, layout)
    if report.type_name == "MemoryError":
        failure = over_limit("memory", limits)
    else:
        summary = f"{report.type_name}: {report.text}".removesuffix(": ")[:2000]
        failure = Failure("crashed", report.text if report.type_name in _OWN_WORDS else summary, cause_of(report.facts))
        failure.exception_name = report.type_name
        remark, may_be_right = what_is_missing(report.facts, layout.files)
        unparsed = frames[-1][0] if frames and "SyntaxError" in report.facts.kinds else None
        if unparsed and layout.cells(unparsed):
            failure.diagnosis = BROKEN_CELL
        if unparsed and needs_newer_python(layout.files[unparsed]):
            failure.doubt = (
                "The code uses syntax of Python 3.12, and the grader runs on 3.11. Grade with a newer Python."
            )
        elif may_be_right:
            failure.doubt = remark
        elif remark:
            failure.message += f"\n{remark}"
    return with_traceback(failure, report, layout)


def _own_frames(report: wire.Raised, layout: Layout) -> list[tuple[str, int, str]]:
    return [frame for frame in dict.fromkeys(report.frames) if frame[0] in layout.files]


def with_traceback(failure: Failure, report: wire.Raised, layout: Layout) -> Failure:
    """Puts the student's lines that were running before the message."""
    frames, lines = _own_frames(report, layout), []
    for file, number, function in frames:
        place = layout.place(file, number)
        lines.append(f"{place}" + ("" if function == "<module>" else f", in {function}"))
        lines += [f"    {place.text.strip()[:200]}"] if place.text else []
    failure.message = "\n".join([*lines, failure.message])
    failure.place = (frames[-1][0], max(frames[-1][1], 1)) if frames else None
    return failure


def ended(exit_code: int | None, limits: Limits) -> Failure:
    """The process went away in the middle of a call."""
    if exit_code == wire.OUT_OF_MEMORY_EXIT:
        return over_limit("memory", limits)
    if exit_code is not None and -exit_code in signal.valid_signals():
        return Failure("crashed", f"Your program was ended by signal {-exit_code} ({signal.strsignal(-exit_code)}).")
    return Failure("crashed", f"Your program exited with code {exit_code} before it had finished.")


def tampered(error: Exception | str) -> Failure:
    """For a driver to raise when the log from the student's process is not one that its recorder could have kept."""
    return Failure("crashed", f"Your program interfered with the grader's record of the run: {error}.")


def over_limit(limit: Limit, limits: Limits) -> Failure:
    match limit:
        case "cpu":
            return Failure("time", f"Over the time limit of {limits.cpu_seconds:g} s of CPU. Is there an endless loop?")
        case "wall":
            return Failure("time", f"Over the time limit of {limits.wall_limit:g} s. Does the code sleep or wait?")
        case "memory":
            return Failure("memory", f"Over the memory limit of {limits.memory_mb:g} MB.")
        case "threads":
            return Failure("crashed", f"Your program started more than {limits.threads} threads.")
        case "scratch":
            return Failure("crashed", SCRATCH_FULL.text)
