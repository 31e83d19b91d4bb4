"""What a check is given."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.assignment.loading import Assignment
from grader.assignment.options import Options
from grader.assignment.spec import Limits
from grader.report import Curve, Judged, Measurement, StepTable
from grader.sandbox.student import Student
from grader.seeds import Seeds


class Test:
    """One run of one check on one submission. Every check gets one as its first argument.

    `test.student` runs the student's code: `call(name, *arguments)` calls a function, `main(flags)` calls `main`,
    `module` gives their classes, and `run(function)` runs yours in their process. `test.options` is [options].
    """

    __test__ = False  # not for pytest to collect

    def __init__(self, student: Student, assignment: Assignment, limits: Limits, seeds: Seeds) -> None:
        self.student = student
        self.assignment = assignment
        self.options = Options(assignment.spec.options)
        self.limits = limits
        self.offered = assignment.offered
        self.course = SimpleNamespace(**assignment.offered.settings)
        self.notes: list[str] = []
        self.judged: Judged = "fully"  # a handout's recording may not cover what the code does
        self.explains_failure = True  # False where a failed test will be run again, so that naming the cause can wait
        self.last_run: Any = None  # kept by a driver whose runs know the call before them
        # For the report's page. The curve is a function, since it is drawn only when a page is wanted.
        self.steps: StepTable | None = None
        self.draw_curve: Callable[[], Curve] | None = None
        self.curve: Curve | None = None  # one that costs little, and so goes into every report
        self.measurement: Measurement | None = None
        self.tracing_budget = 0  # how much of the code's work `watch` may still record
        self._seeds = seeds
        self._false_fail_rate = assignment.spec.false_fail_rate / (
            len(assignment.tests) + assignment.spec.withheld_tests
        )
        self._spent = 0

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        """For drawing the test's inputs. They are the same for the whole class."""
        return np.random.default_rng(self.seed(128))

    def seed(self, bits: int = 22) -> int:
        """A fresh seed that tells nothing of any other. Ask for 128 bits where the student must not guess it.

        The default suits a `--seed` flag: even a thousand times it is a valid seed for numpy.
        """
        return self._seeds.draw(bits)

    def spend(self) -> float:
        """The false-fail rate for one statistical decision. However many are made, they stay within the budget."""
        self._spent += 1
        return self._false_fail_rate / (self._spent * (self._spent + 1))

    def note(self, text: str) -> None:
        """Adds a line to the report, whatever the verdict."""
        self.notes.append(text)
