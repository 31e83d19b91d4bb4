"""Runs one test as a ReCodEx judge.

ReCodEx gives full marks to a judge that exits with 0 and prints no score that it can read. So the score is the first
thing printed, in fixed-point form with a newline, and any failure exits with another code.
"""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from grader.errors import CannotGrade
from grader.formats import wording
from grader.grading.pipeline import Order, grade
from grader.intake.submission import read_files
from grader.platforms.bundle import open_bundle
from grader.run.launcher import Sandbox

_MAX_LOG_BYTES = 3500  # a worker keeps 4096


def judge(source: Path, test: str, files: list[Path]) -> int:
    try:
        with redirect_stdout(sys.stderr):  # a check may print
            bundle, assignment = open_bundle(source)
            if test not in assignment.tests:
                raise CannotGrade(f"There is no test '{test}'. Choose from: {', '.join(assignment.tests)}.")
            submission = read_files({path.name: path for path in files}, "submission")
            order = Order(
                assignment, "submission", lambda: submission, bundle.secret, assignment.with_prerequisites(test)
            )
            [report] = grade([order], bundle.sandbox(Sandbox(private=(source,))), jobs=1)
        result = report.for_student().test_results[-1]
        if report.points is None:
            raise CannotGrade(next(each.message for each in report.for_student().test_results if each.score is None))
    except CannotGrade as error:
        print(f"0.0\nGRADER ERROR: {error}")
        return 2
    log = f"{result.verdict}\n{wording.explanation(result)}\n".encode()[:_MAX_LOG_BYTES].decode(errors="ignore")
    sys.stdout.buffer.write(f"{result.score:.9f}\n{log}".encode())
    return 0
