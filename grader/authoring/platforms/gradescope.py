"""Grades the one submission of a Gradescope run."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.authoring.platforms.bundle import GRADESCOPE_MAX_MINUTES, open_bundle
from grader.errors import CannotGrade
from grader.grading.pipeline import Order, run_orders
from grader.grading.summary import summarise
from grader.report import Report
from grader.reports import gradescope, text
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker.answers import INSTALLED_IN, answer_folders
from grader.sandbox.worker.protocol import GUARDS_AS_NOBODY
from grader.submission.submission import read_submission

_MAX_SECONDS: float = 60 * (GRADESCOPE_MAX_MINUTES - 1)


def main(source: Path, folder: Path, results: Path) -> int:
    """A withheld grade leaves no results.json. Gradescope shows that as the autograder's failure, not as a score."""
    results.unlink(missing_ok=True)
    try:
        bundle, assignment = open_bundle(source)
        sandbox = bundle.sandbox(_sandboxes())
    except CannotGrade as error:
        print(error, file=sys.stderr)
        return 2
    # Gradescope gives 0 to a run that it stops, so we stop first. An interrupt is what no test takes for its failure.
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, _MAX_SECONDS)
    try:
        report = _graded(assignment, folder, bundle.secret, sandbox)
    except KeyboardInterrupt:
        print(
            "The tests would outlast Gradescope's longest timeout. Use `rlgrade grade` for this work.", file=sys.stderr
        )
        return 2
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, handler)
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


def _graded(assignment: Assignment, folder: Path, secret: str, sandbox: Sandbox) -> Report:
    """Hidden tests run last: as nobody, code could keep their inputs in /tmp, and show them in a later public test."""
    early = {each for name in assignment.public_tests for each in assignment.with_prerequisites(name)}
    listed = sorted(assignment.tests, key=lambda name: name not in early)  # a report needs the prerequisites first
    in_turn = tuple(sorted(listed, key=lambda name: assignment.tests[name].settings.hidden))
    megabytes = assignment.spec.limits.submission_mb
    order = Order(assignment, "submission", lambda: read_submission(folder, "", megabytes=megabytes), secret, in_turn)
    # One job, since the container's memory is small and its count of cores is the host's.
    [(_, outcomes)] = run_orders([order], sandbox, jobs=1)
    if outcomes[0].load_failed:
        return order.report(outcomes)
    outcomes.sort(key=lambda each: listed.index(each.result.test_name))
    return summarise(assignment, order.student, listed, outcomes)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
