"""The steps that every test of a submission takes, whether it has a process of its own or shares one."""

import numbers
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from grader.assignment.loading import Assignment, TestCase
from grader.checks.test import Test
from grader.errors import CannotGrade, Verdict
from grader.report import CodeWarning, TestResult
from grader.sandbox.launch import Process, Starter
from grader.sandbox.launcher import with_offered_imports
from grader.sandbox.student import Student
from grader.sandbox.worker.notebook import Skipped
from grader.sandbox.worker.program import Program
from grader.sandbox.worker.protocol import Usage
from grader.sandbox.worker.shared_code import SharedCode
from grader.seeds import Seeds
from grader.submission.choosing import Solution
from grader.submission.notebooks.cells import Place
from grader.text import one_line, printable


@dataclass(frozen=True)
class Examination:
    assignment: Assignment
    solution: Solution
    secret: str
    starter: Starter
    curves: bool
    code: SharedCode = field(default_factory=SharedCode)

    def start_process(self, case: TestCase) -> Process:
        files = with_offered_imports(self.solution.running_files, self.assignment.offered)
        return self.starter.start(case.limits, files)

    def students_seeds(self, case: TestCase) -> Seeds:
        return self._seeds(case, "student")

    def new_test(self, student: Student, case: TestCase) -> Test:
        return Test(student, self.assignment, case.limits, self._seeds(case, "judge"))

    def load(self, test: Test) -> Skipped:
        """Imports the solution in a new process. Returns the statements of a notebook that could not run."""
        source, assignment = self.solution.source, self.assignment
        skipped: Skipped = test.student.run(
            Program.load,
            self.solution.layout.files,
            source.file,
            assignment.spec.entries,
            assignment.offered,
            test.limits.output_mb,
            self.starter.lacks_guards,
            self.code,
            source.excerpt,
            returns=Skipped,
            answer=self.code.keep,
        )
        return skipped

    def score(self, test: Test, case: TestCase) -> float:
        """Runs the check, which may raise a `Failure`."""
        score = _valid_score(case.check.function(test))
        return 0.0 if test.judged != "fully" and self.solution.is_template else score

    @property
    def entry(self) -> Place:
        """Where a result points that has no better line."""
        return self.solution.layout.place(self.solution.source.file, self.solution.line)

    def with_observations(self, result: TestResult, test: Test, place: Place, usage: Usage) -> TestResult:
        """Adds what a report shows of any test that ran."""
        return replace(
            result,
            file=one_line(place.file, 1000),
            cell=place.cell,
            line=place.line,
            warnings=_warnings_of(test.student),
            curve=test.draw_curve() if self.curves and test.draw_curve else test.curve,
            measurement=test.measurement,
            judged=test.judged,
            cpu_time=round(usage.cpu_seconds, 3),
            wall_time=round(test.student.wall_seconds, 3),
            memory=usage.memory_kib,
        )

    def _seeds(self, case: TestCase, owner: str) -> Seeds:
        return Seeds(self.secret, self.assignment.folder.name, case.name, owner)


def result_of(case: TestCase, verdict: Verdict, score: float | None, message: str) -> TestResult:
    return TestResult(
        test_name=case.name,
        title=case.check.title,
        hidden=case.settings.hidden,
        status="OK" if score else "SKIPPED" if verdict in ("skipped", "grader_error") else "FAILED",
        verdict=verdict,
        score=score,
        message=printable(message),
        cpu_time_limit=case.limits.cpu_seconds,
        wall_time_limit=case.limits.wall_limit,
        memory_limit=int(case.limits.memory_mb * 1024),
    )


def _warnings_of(student: Student) -> tuple[CodeWarning, ...]:
    layout = student.layout
    places = [(each.text, layout.place(each.file, each.line)) for each in student.warned if each.file in layout.files]
    return tuple(
        CodeWarning(one_line(text), one_line(place.file, 1000), place.cell, place.line, one_line(place.text.strip()))
        for text, place in places
    )


def _valid_score(returned: object) -> float:
    if returned is None:
        return 1.0
    if isinstance(returned, numbers.Real | np.bool_) and 0 <= float(returned) <= 1:
        return float(returned)
    raise CannotGrade(f"The check returned {returned!r}, but a score is a number from 0 to 1.")
