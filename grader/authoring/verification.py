"""Is an assignment sound? Grades its own examples and holds the results against their labels."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context

from grader.assignment.loading import Assignment, TestCase
from grader.authoring.examples import Example, examples_of, solution_of
from grader.authoring.idle_names import idle_names
from grader.errors import CannotGrade
from grader.grading.pipeline import grade
from grader.grading.rates import PassRate
from grader.report import Report, TestResult
from grader.sandbox.launcher import Sandbox

# A student's correct code, or the grading machine, may well be this much slower or larger than the author's.
_HEADROOM = 3
_TELLING_RUNS = 30  # if all of them pass, the pass rate is still only known to be above 88%


@dataclass(frozen=True)
class Verification:
    assignment: Assignment
    reports: dict[str, list[Report]]  # for each example, one for each secret
    problems: list[str]
    notes: list[str]

    @property
    def solution_reports(self) -> list[Report]:
        """Empty for an edition, where the solution is not graded."""
        return _solution_reports(self.assignment, self.reports)


def verify(assignment: Assignment, secrets: int, jobs: int | None) -> Verification:
    examples = examples_of(assignment)
    orders = [example.order(number) for example in examples for number in range(secrets)]
    reports: dict[str, list[Report]] = defaultdict(list)
    for report in grade(orders, Sandbox(required=False), jobs):
        reports[report.student].append(report)
    problems = [problem for example in examples for problem in _complaints(example, reports[example.name])]
    if assignment.edition is None:
        problems += _idle_tests(assignment, examples, reports)
    problems += [*_faults_of_setup(assignment), *idle_names(assignment)]
    notes = list(_threshold_notes(assignment, _solution_reports(assignment, reports)))
    return Verification(assignment, reports, problems, notes)


def _solution_reports(assignment: Assignment, reports: dict[str, list[Report]]) -> list[Report]:
    return reports[solution_of(assignment).name] if assignment.edition is None else []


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
        _function_of(example.assignment.tests[result.test_name])
        for example in examples
        for report in reports[example.name]
        for result in report.test_results
        if example.kind == "wrong" and result.verdict == "wrong"
    }
    idle = dict.fromkeys(name for name in map(_function_of, assignment.tests.values()) if name not in working)
    return [f"No example fails {name}, so nothing shows that it can fail. Add one to wrong/." for name in idle]


def _function_of(case: TestCase) -> str:
    """Some cases of a parametrised test, such as empty input, are hard to get wrong. One that can fail will do."""
    return case.family.partition("[")[0]


def _faults_of_setup(assignment: Assignment) -> Iterator[str]:
    try:
        if not assignment.file("task.md").read_text(encoding="utf-8-sig").strip():
            yield "task.md is empty."
    except CannotGrade as error:
        yield str(error)
    except UnicodeError:
        yield "task.md is not UTF-8 text. Save it as UTF-8."
    if cut_short := [case for case in assignment.tests.values() if case.limits.wall_limit < case.limits.cpu_seconds]:
        yield f"wall_seconds would stop {cut_short[0].name} before its cpu_seconds are used. Raise it, or leave it out."


def _threshold_notes(assignment: Assignment, reports: list[Report]) -> Iterator[str]:
    families: dict[str, list[TestResult]] = defaultdict(list)
    for result in (result for report in reports for result in report.test_results):
        families[assignment.tests[result.test_name].family].append(result)
    for family, results in families.items():
        if not (measured := [result.measurement for result in results if result.measurement]):
            continue
        values, bar = [each.value for each in measured], measured[0].bar
        # A run that crashed or ran out of time has no result, and did not reach the bar.
        rate = PassRate(sum(value >= bar for value in values), len(results))
        note = f"{family}: the solution reaches the bar of {bar:g} on {rate}, with results from {min(values):g} to "
        note += f"{max(values):g}. Suggested bar: at most {_safe_bar(values):g}."
        if len(results) < _TELLING_RUNS:
            note += f" That is too few to tell: try --seeds {math.ceil(_TELLING_RUNS * len(reports) / len(results))}."
        yield note


def _safe_bar(values: list[float]) -> float:
    """Two deviations below the worst result, rounded down to three digits."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    return float(
        Context(prec=3, rounding=ROUND_FLOOR).create_decimal(repr(min(finite) - 2 * statistics.pstdev(finite)))
    )
