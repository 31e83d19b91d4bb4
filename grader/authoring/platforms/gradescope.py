"""Grades the one submission of a Gradescope run."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.authoring.platforms.bundle import open_bundle
from grader.errors import CannotGrade
from grader.grading.pipeline import Order, grade
from grader.reports import gradescope, text
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker.answers import INSTALLED_IN, answer_folders
from grader.sandbox.worker.protocol import GUARDS_AS_NOBODY
from grader.submission.submission import read_submission


def main(source: Path, folder: Path, results: Path) -> int:
    """A withheld grade leaves no results.json. Gradescope shows that as the autograder's failure, not as a score."""
    results.unlink(missing_ok=True)
    try:
        bundle, assignment = open_bundle(source)
        sandbox = bundle.sandbox(_sandboxes())
    except CannotGrade as error:
        print(error, file=sys.stderr)
        return 2
    tests = _hidden_last(assignment)
    megabytes = assignment.spec.limits.submission_mb
    order = Order(
        assignment, "submission", lambda: read_submission(folder, "", megabytes=megabytes), bundle.secret, tests
    )
    # One job, since the container's memory is small and its count of cores is the host's.
    [report] = grade([order], sandbox, jobs=1)
    print(text.render(report))  # for staff only
    if report.points is None:
        return 2
    results.write_text(gradescope.render(report), encoding="utf-8")
    return 0


def _sandboxes() -> Iterator[Sandbox]:
    """The best comes first. Without Landlock, code runs as nobody, and file permissions keep it from the answers."""
    yield Sandbox()
    if _nobody_can_use_python():
        for folder in answer_folders([INSTALLED_IN]):
            folder.chmod(0o700)
        yield Sandbox(GUARDS_AS_NOBODY)


def _nobody_can_use_python() -> bool:
    """If Python lies where only root can read it, a correct solution would fail on its imports."""
    try:
        command = [sys.executable, "-P", "-c", "import grader"]
        return subprocess.run(command, user="nobody", extra_groups=[], cwd="/", capture_output=True).returncode == 0
    except (OSError, KeyError):
        return False


def _hidden_last(assignment: Assignment) -> tuple[str, ...]:
    """As nobody, code can write to /tmp, and so could show a hidden test's inputs in a later public test."""
    early = {each for name in assignment.public_tests for each in assignment.with_prerequisites(name)}
    return tuple(sorted(assignment.tests, key=lambda name: name not in early))


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
