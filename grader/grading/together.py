"""Tries a submission's short tests in one process, since starting one for each costs more than the tests do.

Only a pass counts. The first test that does not pass ends the trial, and it and all later ones get a process each, so
sharing cannot cost a point. Each test imports the solution afresh, and has the seeds that it would have alone.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.assignment.loading import TestCase
from grader.grading.examination import Examination, result_of
from grader.report import TestResult
from grader.sandbox.student import Student
from grader.sandbox.worker.program import Program
from grader.submission.self_contained import is_self_contained

_SECONDS = 0.5  # of CPU for each test. Next to more than that, a process costs nothing


class Trial(NamedTuple):
    passed: list[TestResult]  # of the first tests
    is_quick: bool  # the code could share a process, and never ran out of time there


def try_together(examination: Examination, cases: Sequence[TestCase]) -> Trial:
    cases = _able_to_share(cases) if examination.assignment.spec.shares_process else []
    if len(cases) < 2 or not is_self_contained(examination.solution):
        return Trial([], False)
    passed: list[TestResult] = []
    student = None
    # Whatever goes wrong here will go wrong again in the test's own process, and is reported from there.
    with suppress(Exception, SystemExit):
        first = cases[0]
        process = examination.start_process(first)
        student = Student(process, examination.solution.layout, first.limits, examination.students_seeds(first))
        try:
            for case in cases:
                if (result := _passed(examination, student, case, is_first=case is first)) is None:
                    break
                passed.append(result)
                if student.warned:  # Python gives each warning once, so later tests would not show it
                    break
        finally:
            student.finish()
    return Trial(passed, student is not None and not student.ran_out_of_time)


def _able_to_share(cases: Sequence[TestCase]) -> list[TestCase]:
    """The first ones that have the same limits. No public test follows a hidden one, whose inputs it could show."""
    able = list(cases[:1])
    for case in cases[1:]:
        if case.limits != able[-1].limits or (able[-1].settings.hidden and not case.settings.hidden):
            break
        able.append(case)
    return able


def _passed(examination: Examination, student: Student, case: TestCase, is_first: bool) -> TestResult | None:
    student.begin_trial(examination.students_seeds(case), _SECONDS)
    test = examination.new_test(student, case)
    test.explains_failure = False
    if is_first:
        examination.load(test)
    else:
        student.run(Program.reload)
    if examination.score(test, case) < 1 or not (usage := student.end_trial()):
        return None
    result = result_of(case, "passed", 1.0, "\n".join(test.notes))
    return examination.with_observations(result, test, examination.entry, usage)
