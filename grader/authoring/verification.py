"""Is an assignment sound? Grades its own examples and holds the results against their labels."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.loading import Assignment
from grader.authoring.examples import Example, examples_of
from grader.grading.pipeline import grade
from grader.grading.rates import PassRate
from grader.report import Measurement, Report
from grader.run.launcher import Sandbox

# A student's correct code, or the grading machine, may well be this much slower or larger than the author's.
_HEADROOM = 3


@dataclass(frozen=True)
class Verification:
    assignment: Assignment
    reports: dict[str, list[Report]]  # for each example, one for each secret
    problems: list[str]
    notes: list[str]


def verify(assignment: Assignment, secrets: int, jobs: int | None) -> Verification:
    examples = examples_of(assignment)
    orders = [example.order(number) for example in examples for number in range(secrets)]
    reports: dict[str, list[Report]] = defaultdict(list)
    for report in grade(orders, Sandbox(required=False), jobs):
        reports[report.student].append(report)
    problems = [problem for example in examples for problem in _complaints(example, reports[example.name])]
    if assignment.edition is None:
        problems += _idle_tests(assignment, examples, reports)
    notes = list(_threshold_notes(assignment, reports.get("solution.py", [])))
    return Verification(assignment, reports, problems, notes)


def _complaints(example: Example, reports: list[Report]) -> Iterator[str]:
    if complaints := [complaint for report in reports if (complaint := example.complaint(report))]:
        how_often = f" (under {len(complaints)} of {len(reports)} secrets)" if len(reports) > 1 else ""
        yield f"{example.name}{how_often} {complaints[0]}"
    elif example.kind == "right":
        results = [result for report in reports for result in report.test_results]
        slowest = max(results, key=lambda result: (result.cpu_time or 0) / result.cpu_time_limit)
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


def _threshold_notes(assignment: Assignment, reports: list[Report]) -> Iterator[str]:
    measured: dict[str, list[Measurement]] = defaultdict(list)
    for result in (result for report in reports for result in report.test_results):
        if result.measurement:
            measured[assignment.tests[result.test_name].family].append(result.measurement)
    for family, runs in measured.items():
        values, bar = [run.value for run in runs], runs[0].bar
        rate = PassRate(sum(value >= bar for value in values), len(values))
        yield (
            f"{family}: the solution reaches the bar of {bar:g} on {rate}, with results from {min(values):g} to "
            f"{max(values):g}. Suggested bar: at most {_safe_bar(values):g}."
        )


def _safe_bar(values: list[float]) -> float:
    """Two deviations below the worst result, rounded down to three digits."""
    bar = min(values) - 2 * statistics.pstdev(values)
    unit = 10.0 ** (math.floor(math.log10(abs(bar))) - 2) if bar else 1.0
    return math.floor(bar / unit) * unit
