"""From the outcomes of a submission's tests to its report, which is the same however the tests were shared out."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.assignment.loading import Assignment
from grader.assignment.points import points_for
from grader.grading.advice import with_lines
from grader.grading.examination import result_of
from grader.grading.job import Outcome
from grader.report import Report, TestResult


def summarise(assignment: Assignment, student: str, tests: Sequence[str], outcomes: Sequence[Outcome]) -> Report:
    """`outcomes` follow the order of `tests`, and may stop at the first if its code could not be loaded."""
    unloadable = outcomes[0].result if outcomes[0].load_failed else None
    if unloadable:
        results = [unloadable, *(_failed_alike(assignment, name, unloadable) for name in tests[1:])]
    else:
        located = with_lines([outcome.result for outcome in outcomes], [outcome.search for outcome in outcomes])
        results = _with_prerequisites(assignment, located)
    scores = {result.test_name: result.score for result in results if result.score is not None}
    score = assignment.score(scores) if len(scores) == len(results) else None
    spec = assignment.spec
    left_out = [case for name, case in assignment.tests.items() if name not in tests]
    return Report(
        assignment=assignment.name,
        student=student,
        score=score,
        points=None if score is None else points_for(score, spec.points, spec.scoring.threshold),
        max_points=spec.points,
        init_failed=unloadable is not None,
        initiation_outputs=unloadable.message if unloadable else "",
        confined=all(outcome.confined for outcome in outcomes),
        false_fail_rate=spec.false_fail_rate,
        public_tests_left_out=sum(not case.settings.hidden for case in left_out),
        hidden_tests_left_out=sum(case.settings.hidden for case in left_out) + spec.withheld_tests,
        test_results=results,
        graded_file=outcomes[0].graded_file,
        warnings=outcomes[0].warnings,
        assignment_title=spec.title,
        is_recorded=spec.is_recorded,
        unrecorded_tests=spec.unrecorded_tests,
    )


def _failed_alike(assignment: Assignment, name: str, first: TestResult) -> TestResult:
    result = result_of(assignment.tests[name], first.verdict, first.score, first.message)
    result = replace(result, diagnosis=first.diagnosis, diagnosis_name=first.diagnosis_name)
    return replace(result, file=first.file, cell=first.cell, line=first.line, source=first.source)


def _with_prerequisites(assignment: Assignment, results: list[TestResult]) -> list[TestResult]:
    settled: dict[str, TestResult] = {}
    for result in results:
        required = assignment.tests[result.test_name].settings.requires_any
        # One that was not run may yet pass.
        if (
            result.score
            and required
            and all(name in settled and settled[name].verdict != "passed" for name in required)
        ):
            message = f"This test counts once {' or '.join(required)} passes."
            result = replace(result, status="SKIPPED", verdict="skipped", score=0.0, message=message)
        settled[result.test_name] = result
    return list(settled.values())
