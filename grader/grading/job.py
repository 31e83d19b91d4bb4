"""Runs some tests of one submission, each in a process of its own."""

import numbers
import traceback
from dataclasses import dataclass

from msgspec.structs import replace

from grader.assignment.loading import Assignment, TestCase
from grader.errors import CannotGrade, Failure, Verdict
from grader.intake.files import Refused
from grader.intake.submission import Submission
from grader.judge.test import Test
from grader.report import TestResult
from grader.run import crashes
from grader.run.launcher import Launcher
from grader.run.student import Student
from grader.seeds import Seeds
from grader.text import printable
from grader.worker.program import Program


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    submission: Submission
    tests: tuple[str, ...]
    secret: str
    curves: bool = False
    leads: bool = True  # it begins with the submission's first test


@dataclass(frozen=True)
class Outcome:
    result: TestResult
    confined: bool
    load_failed: bool = False


def run_job(job: Job, launcher: Launcher) -> list[Outcome]:
    """One outcome for each test. If the code cannot be loaded for the submission's first test, that one is all."""
    outcomes = []
    for name in job.tests:
        case = job.assignment.tests[name]
        try:
            outcomes.append(_run_test(job, case, launcher))
        except (Exception, SystemExit) as error:
            outcomes.append(grader_error(job.assignment, case, _explain(error), launcher.confined))
        if job.leads and outcomes[0].load_failed:
            break
    return outcomes


def grader_error(assignment: Assignment, case: TestCase, message: str, confined: bool) -> Outcome:
    return Outcome(result_of(assignment, case, "grader_error", None, message), confined)


def result_of(
    assignment: Assignment, case: TestCase, verdict: Verdict, score: float | None, message: str
) -> TestResult:
    limits = assignment.spec.limits
    return TestResult(
        test_name=case.name,
        title=case.check.title,
        hidden=case.settings.hidden,
        status="OK" if score else "SKIPPED" if verdict in ("skipped", "grader_error") else "FAILED",
        verdict=verdict,
        score=score,
        message=printable(message),
        cpu_time_limit=limits.cpu_seconds,
        wall_time_limit=limits.wall_limit,
        memory_limit=int(limits.memory_mb * 1024),
    )


def _run_test(job: Job, case: TestCase, launcher: Launcher) -> Outcome:
    assignment, spec, files = job.assignment, job.assignment.spec, job.submission.files
    try:
        entry = job.submission.entry_file(spec.entry, assignment.folder.name)
    except Refused as refusal:
        return Outcome(result_of(assignment, case, "crashed", 0.0, str(refusal)), launcher.confined, load_failed=True)

    labels = job.secret, assignment.folder.name, case.name
    student = Student(launcher.start(spec.limits, files), files, spec.limits, Seeds(*labels, "student"))
    test = Test(student, assignment, Seeds(*labels, "judge"))
    loaded, score, failure = False, 0.0, None
    try:
        student.run(Program.load, files, entry, spec.entry, spec.course, spec.limits.output_mb)
        loaded = True
        score = _valid_score(case.check.function(test))
    except Failure as raised:
        failure = raised
    finally:
        usage = student.finish()
    if limit := student.broken_limit():
        score, failure = 0.0, crashes.over_limit(limit, spec.limits)

    verdict = failure.verdict if failure else "passed" if score == 1 else "wrong"
    lines = [
        *([] if loaded else [f"{entry} could not be loaded."]),
        *([failure.message] if failure else []),
        *test.notes,
    ]
    diagnosis = failure.diagnosis if failure else None
    result = replace(
        result_of(assignment, case, verdict, score, "\n".join(lines)),
        diagnosis=diagnosis and diagnosis.text,
        diagnosis_name=diagnosis and diagnosis.name,
        output=printable(student.output) if verdict == "crashed" else "",
        steps=test.steps if verdict == "wrong" else None,
        curve=test.draw_curve() if job.curves and test.draw_curve else None,
        measurement=test.measurement,
        cpu_time=round(usage.cpu_seconds, 3),
        cpu_time_exceeded=limit == "cpu",
        wall_time=round(student.wall_seconds, 3),
        wall_time_exceeded=limit == "wall",
        memory=usage.memory_kib,
        memory_exceeded=verdict == "memory",
        exit_code=None if limit else student.exit_code,
    )
    return Outcome(result, launcher.confined, load_failed=not loaded)


def _valid_score(returned: object) -> float:
    if returned is None:
        return 1.0
    if isinstance(returned, numbers.Real) and 0 <= float(returned) <= 1:
        return float(returned)
    raise CannotGrade(f"The check returned {returned!r}, but a score is a number from 0 to 1.")


def _explain(error: BaseException) -> str:
    if isinstance(error, CannotGrade):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    file = place.filename.replace("\\", "/").rpartition("/")[2]
    return f"The grader failed in {file}, line {place.lineno}: {type(error).__name__}: {error}"
