"""Grades the one submission of a Gradescope run."""

import sys
from pathlib import Path

from grader.errors import CannotGrade
from grader.formats import gradescope, terminal
from grader.grading.pipeline import Order, grade
from grader.intake.submission import read_submission
from grader.platforms.bundle import open_bundle
from grader.run.launcher import Sandbox
from grader.worker.protocol import GUARDS_AS_NOBODY


def main(source: Path, folder: Path, results: Path) -> int:
    """A withheld grade leaves no results.json. Gradescope shows that as the autograder's failure, not as a score."""
    results.unlink(missing_ok=True)
    bundle, assignment = open_bundle(source)
    try:
        sandbox = bundle.sandbox(Sandbox(), Sandbox(GUARDS_AS_NOBODY))
    except CannotGrade as error:
        print(error, file=sys.stderr)
        return 2
    order = Order(assignment, "submission", lambda: read_submission(folder, ""), bundle.secret, tuple(assignment.tests))
    # One job, since the container's memory is small and its count of cores is the host's.
    [report] = grade([order], sandbox, jobs=1)
    print(terminal.render(report))  # for staff only
    if report.points is None:
        return 2
    results.write_text(gradescope.render(report.for_student()), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
