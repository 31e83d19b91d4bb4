"""Sorts a report's failed tests by their cause, so that a page says each thing once."""

from typing import NamedTuple

from grader.report import CodeWarning, Report, TestResult

_HEADINGS = {
    "wrong": "Your code runs, but not as a correct solution would.",
    "crashed": "Your code crashed.",
    "time": "Your code ran out of time.",
    "memory": "Your code ran out of memory.",
    "skipped": "The work could not be graded as it is.",
    "grader_error": "The grader failed.",
}


class Spot(NamedTuple):
    """A line of the student's."""

    file: str
    cell: int | None
    line: int

    def __str__(self) -> str:
        return f"{self.file}, cell {self.cell}, line {self.line}" if self.cell else f"{self.file}, line {self.line}"


class Cause(NamedTuple):
    text: str
    results: list[TestResult]

    @property
    def located(self) -> dict[Spot, TestResult]:
        """The lines at fault, each with the first test that found it."""
        found: dict[Spot, TestResult] = {}
        for result in self.results:
            if spot := spot_of(result):
                found.setdefault(spot, result)
        return found

    @property
    def warnings(self) -> dict[tuple[Spot, str], CodeWarning]:
        """Each once, by its line and its text."""
        raised = (warning for result in self.results for warning in result.warnings)
        return {(Spot(each.file, each.cell, each.line), each.text): each for each in raised}

    @property
    def evidence(self) -> list[list[TestResult]]:
        """Tests with the same message are given together."""
        by_message: dict[str, list[TestResult]] = {}
        for result in self.results:
            if result.message:
                by_message.setdefault(result.message, []).append(result)
        return list(by_message.values())


def is_fault(result: TestResult) -> bool:
    """A test that only waits for another one to pass is no cause of its own."""
    return result.score is None or result.verdict not in ("passed", "skipped")


def causes_of(report: Report) -> list[Cause]:
    found: dict[str, Cause] = {}
    for result in filter(is_fault, report.test_results):
        text = result.diagnosis if result.diagnosis and result.score is not None else _HEADINGS[result.verdict]
        found.setdefault(text, Cause(text, [])).results.append(result)
    return list(found.values())


def spot_of(result: TestResult) -> Spot | None:
    """The line at fault. Otherwise a result gives where the entry function starts, which is not to blame."""
    if result.source and result.file and result.line:
        return Spot(result.file, result.cell, result.line)
    return None


def spots_of(report: Report) -> set[Spot]:
    return {spot for result in report.test_results if (spot := spot_of(result))}
