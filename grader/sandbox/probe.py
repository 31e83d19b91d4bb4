"""Tests the confinement from inside, against things that the grader itself has set up."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from grader.assignment.spec import Limits
from grader.errors import CannotGrade
from grader.sandbox.forked import NoConfinement
from grader.sandbox.launcher import Launcher, Sandbox
from grader.sandbox.student import Student
from grader.sandbox.worker.probe import still_possible
from grader.seeds import Seeds
from grader.submission.layout import Layout


def confinement_problem(sandbox: Sandbox) -> str | None:
    """Why student code would not be confined here, or None if it would."""
    with closing(Launcher(sandbox)) as launcher, tempfile.TemporaryDirectory(prefix="rlgrade-probe-") as folder:
        canary = Path(folder, "canary")
        canary.touch()
        try:
            student = Student(launcher.start(Limits(), {}), Layout({}), Limits(), Seeds("probe"))
        except NoConfinement as error:
            return str(error)
        try:
            possible = student.run(still_possible, str(canary), os.getpid(), returns=list[str])
        finally:
            student.finish()
    return f"a test process could still {', '.join(possible)}" if possible else None


def require_confinement(sandbox: Sandbox) -> None:
    """Does nothing for a sandbox that has no guards by the user's choice."""
    if sandbox.guards and (problem := confinement_problem(sandbox)):
        raise CannotGrade(
            f"Student code cannot be confined here: {problem}. See `rlgrade doctor`. "
            "To run it with all your rights, add --unconfined."
        )
