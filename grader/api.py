"""What every checks.py needs. Each kind of check has its own module under `grader.judge`."""

from grader.assignment.checks import check
from grader.errors import Diagnosis, Wrong
from grader.judge.diagnosis import Mistake, diagnose
from grader.judge.test import Test
from grader.judge.values import close, numbers, show
from grader.run.student import called_with
from grader.worker.program import Program

__all__ = [
    "Diagnosis",
    "Mistake",
    "Program",
    "Test",
    "Wrong",
    "called_with",
    "check",
    "close",
    "diagnose",
    "numbers",
    "show",
]
