"""Runs one test as a ReCodEx judge.

ReCodEx gives full marks to a judge that exits with 0 and prints no score that it can read. So the score is the first
thing printed, in fixed-point form with a newline, and any failure exits with another code.
"""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from grader.authoring.platforms.bundle import open_bundle
from grader.errors import CannotGrade
from grader.grading.pipeline import Order, grade
from grader.reports import wording
from grader.sandbox.launcher import Sandbox
from grader.submission.submission import read_files
from grader.text import printable

_MAX_LOG_BYTES = 3500  # a worker keeps 4096


def judge(source: Path, test: str, files: list[Path]) -> int:
    try:
        # Students can see both streams, and a check may print its inputs.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            bundle, assignment = open_bundle(source)
            if test not in assignment.tests:
                raise CannotGrade(f"There is no test '{test}'. Choose from: {', '.join(assignment.tests)}.")
            megabytes = assignment.spec.limits.submission_mb
            submission = read_files({path.name: path for path in files}, "submission", megabytes=megabytes)
            order = Order(
                assignment, "submission", lambda: submission, bundle.secret, assignment.with_prerequisites(test)
            )
            [report] = grade([order], bundle.sandbox([Sandbox(private=(source,))]), jobs=1)
        results = report.for_student().test_results
        if report.points is None:
            raise CannotGrade(next(each.message for each in results if each.score is None))
    except CannotGrade as error:
        _answer(0.0, f"GRADER ERROR: {printable(str(error))}")
        return 2
    result = results[-1]
    assert result.score is not None
    _answer(result.score, "\n".join([result.verdict, *wording.advice(report, result)]))
    return 0


def _answer(score: float, log: str) -> None:
    """The score keeps every digit, since ReCodEx compares it with the threshold exactly."""
    log = log.strip().encode()[:_MAX_LOG_BYTES].decode(errors="ignore")
    sys.stdout.buffer.write(f"{np.format_float_positional(score, trim='0')}\n{log}\n".encode())
