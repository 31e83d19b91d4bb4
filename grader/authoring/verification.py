"""Is an assignment sound? Grades its own examples and holds the results against their labels."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.loading import Assignment
from grader.authoring.examples import Example, examples_of
from grader.grading.pipeline import Order, grade
from grader.intake.submission import read_submission
from grader.report import Report
from grader.run.launcher import Sandbox
from grader.seeds import practice_secret

# A student's correct code, or the grading machine, may well be this much slower or larger than the author's.
_HEADROOM = 3


@dataclass(frozen=True)
class Verification:
    assignment: Assignment
    reports: dict[str, list[Report]]  # for each example, one for each secret
    problems: list[str]


def verify(assignment: Assignment, secrets: int, jobs: int | None) -> Verification:
    examples = examples_of(assignment)
    reports = grade_examples(examples, secrets, jobs)
    problems = [problem for example in examples for problem in _complaints(example, reports[example.name])]
    problems += _idle_tests(assignment, examples, reports)
    return Verification(assignment, reports, problems)


def grade_examples(examples: Sequence[Example], secrets: int, jobs: int | None) -> dict[str, list[Report]]:
    orders = [
        Order(
            example.assignment,
            example.name,
            functools.partial(read_submission, example.path, example.name, with_neighbours=True),
            practice_secret(number),
            tuple(example.assignment.tests),
        )
        for example in examples
        for number in range(secrets)
    ]
    reports: dict[str, list[Report]] = {example.name: [] for example in examples}
    for _, report in sorted(grade(orders, Sandbox(required=False), jobs), key=lambda pair: pair[0]):
        reports[report.student].append(report)
    return reports


def _complaints(example: Example, reports: list[Report]) -> Iterator[str]:
    if complaints := [complaint for report in reports if (complaint := example.complaint(report))]:
        how_often = f" (under {len(complaints)} of {len(reports)} secrets)" if len(reports) > 1 else ""
        yield f"{example.name}{how_often} {complaints[0]}"
    elif example.kind == "right":
        results = [result for report in reports for result in report.test_results]
        slowest = max(results, key=lambda result: result.cpu_time or 0)
        largest = max(results, key=lambda result: result.memory or 0)
        advice = f"The limit should be at least {_HEADROOM} times that."
        if (seconds := slowest.cpu_time or 0) * _HEADROOM > slowest.cpu_time_limit:
            yield f"{example.name} needs {seconds:.1f} s for {slowest.test_name}. {advice}"
        if (memory := largest.memory or 0) * _HEADROOM > largest.memory_limit:
            yield f"{example.name} needs {memory >> 10} MB for {largest.test_name}. {advice}"


def _idle_tests(assignment: Assignment, examples: Sequence[Example], reports: dict[str, list[Report]]) -> list[str]:
    """A crash fails every test, so only a `wrong` verdict shows that a test can tell right from wrong."""
    working = {
        example.assignment.tests[result.test_name].family
        for example in examples
        for report in reports[example.name]
        for result in report.test_results
        if example.kind == "wrong" and result.verdict == "wrong"
    }
    idle = dict.fromkeys(case.family for case in assignment.tests.values() if case.family not in working)
    return [f"No example fails {name}, so nothing shows that it can fail. Add one to wrong/." for name in idle]
