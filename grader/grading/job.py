"""Runs some tests of one submission."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.checks import explain_bug
from grader.assignment.loading import Assignment, TestCase
from grader.errors import CannotGrade, Diagnosis, Failure, Wrong
from grader.grading.advice import Search, search_for_line, worthwhile
from grader.grading.deciding import reason_to_skip
from grader.grading.examination import Examination, result_of
from grader.grading.together import try_together
from grader.report import TestResult
from grader.sandbox import crashes
from grader.sandbox.causes import NO_NEW_PROCESS, SCRATCH_FULL
from grader.sandbox.launch import Starter
from grader.sandbox.student import Student
from grader.sandbox.worker.notebook import MAX_SKIPPED, Skipped
from grader.submission.choosing import choose_solution
from grader.submission.files import Ambiguous, Refused
from grader.submission.imports import import_warnings
from grader.submission.submission import Submission
from grader.submission.wanted import wanted_by
from grader.text import one_line, printable

_TEMPLATE = Diagnosis("template", "This is the template, with nothing filled in. Did you hand in the right file?")


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    submission: Submission
    tests: tuple[str, ...]
    secret: str
    curves: bool = False
    leads: bool = True  # it begins with the submission's first test
    stops_when_decided: bool = False
    searches: tuple[Search, ...] | None = ()  # for the faulty line, by the submission's earlier jobs. None for no more
    only_if_quick: bool = False  # tests that turn out to be slow are left without an outcome, for other jobs


class Outcome(Struct, frozen=True):
    result: TestResult
    confined: bool
    load_failed: bool = False
    graded_file: str | None = None
    warnings: tuple[str, ...] = ()
    search: Search | None = None


def run_job(job: Job, starter: Starter) -> list[Outcome]:
    """One outcome for each test. If the code cannot be loaded for the submission's first test, that one is all."""
    try:
        solution = choose_solution(job.submission, wanted_by(job.assignment))
    except Exception as error:
        return _without_solution(job, error, starter)
    examination = Examination(job.assignment, solution, job.secret, starter, job.curves)
    trial = try_together(examination, [job.assignment.tests[name] for name in job.tests])
    outcomes = [Outcome(result, starter.confined) for result in trial.passed]
    left = () if job.only_if_quick and not trial.is_quick else job.tests[len(outcomes) :]
    for name in left:
        case = job.assignment.tests[name]
        if job.stops_when_decided and (skipped := skipped_once_decided(job.assignment, name, outcomes)):
            outcomes.append(skipped)
            continue
        searches = None if job.searches is None else worthwhile([*job.searches, *(each.search for each in outcomes)])
        try:
            outcomes.append(_run_test(examination, case, searches))
        except (Exception, SystemExit) as error:
            outcomes.append(Outcome(result_of(case, "grader_error", None, _explained(error, job)), starter.confined))
        if job.leads and outcomes[0].load_failed:
            break
    graded_file = one_line(solution.source.file, 1000)
    warnings = import_warnings(solution, job.assignment.spec.packages, job.assignment.offered.names)
    return [replace(outcome, graded_file=graded_file, warnings=warnings) for outcome in outcomes]


def skipped_once_decided(assignment: Assignment, name: str, earlier: list[Outcome]) -> Outcome | None:
    """The outcome of a seed that need not run after the `earlier` tests."""
    reason = reason_to_skip(assignment, name, (outcome.result for outcome in earlier))
    if reason is None:
        return None
    result = result_of(assignment.tests[name], "skipped", 0.0, reason)
    return Outcome(result, earlier[0].confined, graded_file=earlier[0].graded_file)


def _without_solution(job: Job, error: Exception, starter: Starter) -> list[Outcome]:
    tests = job.tests[:1] if job.leads else job.tests
    cases = [job.assignment.tests[name] for name in tests]
    if isinstance(error, Ambiguous):
        results = [result_of(case, "skipped", None, str(error)) for case in cases]
    elif isinstance(error, Refused):
        results = [result_of(case, "crashed", 0.0, str(error)) for case in cases]
    else:
        results = [result_of(case, "grader_error", None, _explained(error, job)) for case in cases]
    return [Outcome(result, starter.confined, load_failed=True) for result in results]


def _explained(error: Exception | SystemExit, job: Job) -> str:
    return str(error) if isinstance(error, CannotGrade) else explain_bug(error, job.assignment.folders)


def grader_errors(assignment: Assignment, tests: tuple[str, ...], message: str) -> list[Outcome]:
    return [Outcome(result_of(assignment.tests[name], "grader_error", None, message), True) for name in tests]


def _run_test(
    examination: Examination, case: TestCase, searches: list[Search] | None, overtime: bool = True
) -> Outcome:
    """In a process of its own. `searches` are the earlier tests' searches for the faulty line."""
    solution, limits = examination.solution, case.limits
    layout, entry = solution.layout, solution.source.file
    process = examination.start_process(case)
    student = Student(process, layout, limits, examination.students_seeds(case))
    student.offers_overtime = overtime
    test = examination.new_test(student, case)
    lines, score, failure = [f"{entry} could not be loaded."], 0.0, None
    skipped: Skipped = []
    search = None
    try:
        skipped = examination.load(test)
        lines.clear()
        score = examination.score(test, case)
    except Failure as raised:
        failure = raised
        if isinstance(raised, Wrong) and searches is not None and not solution.is_template:
            search = search_for_line(test, raised, case.settings.hidden, searches)
    finally:
        usage = student.finish()
    limit = student.broken_limit()
    was_stopped = limit or student.exit_code is not None or (failure and failure.verdict == "memory")
    # The grader's extra runs may be to blame: code whose cost grows faster than a run's length outruns any estimate.
    if was_stopped and student.had_overtime and not isinstance(failure, Wrong):
        return _run_test(examination, case, searches, overtime=False)
    if limit:
        over_limit = crashes.over_limit(limit, limits)
        # A call that was stopped for its time has already said so, with its line and its flags.
        score, failure = 0.0, failure if failure and failure.verdict == over_limit.verdict == "time" else over_limit

    if failure and failure.diagnosis is SCRATCH_FULL:
        _refuse_full_disk(process.uncapped_scratch, limits.scratch_mb)

    load_failed = bool(lines)
    verdict = failure.verdict if failure else "passed" if score == 1 else "wrong"
    lines += [failure.message] if failure else []
    diagnosis = failure.diagnosis if failure else None
    place = layout.place(*failure.place) if failure and failure.place else examination.entry
    if score < 1:
        errors = {layout.place(entry, line): error for line, error in skipped[:MAX_SKIPPED]}
        lines += [f"Also, {where} could not run: {error}" for where, error in errors.items() if where != place]
    result = result_of(case, verdict, score, "\n".join(lines + test.notes))
    result = replace(
        examination.with_observations(result, test, place, usage),
        diagnosis=diagnosis.text if diagnosis else None,
        diagnosis_name=diagnosis.name if diagnosis else None,
        source=one_line(place.text.strip()) if failure and failure.place else "",
        output=printable(student.output) if verdict == "crashed" else "",
        steps=test.steps if verdict == "wrong" else None,
        cpu_time_exceeded=limit == "cpu",
        wall_time_exceeded=limit == "wall",
        memory_exceeded=verdict == "memory",
        exit_code=None if limit else student.exit_code,
    )
    doubt = (failure and failure.doubt) or solution.doubt or (student.was_refused_a_process and NO_NEW_PROCESS)
    if score < 1 and doubt:
        result = _withheld(result, doubt)
    elif score < 1 and solution.is_template:
        result = _as_template(result)
    return Outcome(result, examination.starter.confined, load_failed, search=search)


def _withheld(result: TestResult, reason: str) -> TestResult:
    return replace(
        result, status="SKIPPED", verdict="skipped", score=None, message=f"{one_line(reason, 1000)}\n{result.message}"
    )


def _as_template(result: TestResult) -> TestResult:
    """What the tests make of a template is of no help, unless it crashed or its result was measured."""
    message = result.message if result.verdict == "crashed" or result.measurement else ""
    name = "unfinished" if result.diagnosis_name == "unfinished" else _TEMPLATE.name  # it raised NotImplementedError
    return replace(result, message=message, steps=None, diagnosis=_TEMPLATE.text, diagnosis_name=name)


def _refuse_full_disk(scratch: Path | None, megabytes: int) -> None:
    """The folder has been emptied by now, so if there is still no room, that is not the student's doing."""
    if scratch and shutil.disk_usage(scratch.parent).free < megabytes << 20:
        raise CannotGrade(f"The disk that holds {scratch.parent} is full.")
