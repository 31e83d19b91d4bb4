"""Looks for the line at fault once a test has its verdict. Whatever happens then, the verdict and the score stand."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.checks.test import Test
from grader.errors import Wrong
from grader.report import TestResult
from grader.text import one_line, printable

_BUDGET = 7000  # of one search, in the tracer's units of work. It is counted, not timed, so that reports repeat
_LEAST_WORK, _WORK_OF_FURTHER_SEARCHES = 700, 2000
_SECONDS = 0.5  # of CPU, after which code that hangs in the added runs is stopped


class Line(Struct, frozen=True):
    file: str
    cell: int | None
    line: int
    source: str
    worked_example: str
    refutes_diagnosis: bool


class Search(Struct, frozen=True):
    """One test's search for the line."""

    hidden: bool
    cause: str | None  # the name of the test's diagnosis
    work: int = 0
    found: Line | None = None


def is_worth_making(search: Search, earlier: Sequence[Search]) -> bool:
    """A submission gets one line for each cause, and little time. Students do not see a hidden test's line."""
    earlier = [each for each in earlier if search.hidden or not each.hidden]
    causes = {each.cause for each in earlier if each.found}
    if causes and (search.cause is None or search.cause in causes):
        return False
    return sum(max(each.work, _LEAST_WORK) for each in earlier) < _WORK_OF_FURTHER_SEARCHES


def worthwhile(searches: Sequence[Search | None]) -> list[Search]:
    """Those that would have been made had the tests run in turn, which makes the report the same either way."""
    made: list[Search] = []
    for search in searches:
        if search and is_worth_making(search, made):
            made.append(search)
    return made


def search_for_line(test: Test, wrong: Wrong, hidden: bool, earlier: Sequence[Search]) -> Search | None:
    search = Search(hidden, wrong.diagnosis.name if wrong.diagnosis else None)
    if wrong.locate is None or not is_worth_making(search, earlier):
        return None
    test.tracing_budget = _BUDGET
    try:
        faulty = wrong.locate(test) if test.student.settle(_SECONDS) else None
        if faulty:
            place = test.student.layout.place(faulty.file, faulty.line)
            source, example = one_line(place.text.strip()), printable(faulty.worked_example, 1500)
            found = Line(one_line(place.file, 1000), place.cell, place.line, source, example, faulty.refutes_diagnosis)
            search = replace(search, found=found)
    except Exception:  # the code may crash in the added runs, and a recording may be forged
        import logging

        logging.getLogger(__name__).debug("No line was located.", exc_info=True)
    return replace(search, work=_BUDGET - test.tracing_budget)


def with_lines(results: Sequence[TestResult], searches: Sequence[Search | None]) -> list[TestResult]:
    """Each result with its own line, or the one that was found for the same diagnosis, which that line may refute."""
    made = [search for search in worthwhile(searches) if search.found]

    def with_line(result: TestResult, own: Search | None) -> TestResult:
        for search in made:
            is_shared = search.cause and search.cause == result.diagnosis_name and (result.hidden or not search.hidden)
            if (search is own or (is_shared and result.verdict == "wrong")) and (found := search.found):
                if found.refutes_diagnosis:
                    result = replace(result, diagnosis=None, diagnosis_name=None)
                place = {"file": found.file, "cell": found.cell, "line": found.line}
                return replace(result, source=found.source, worked_example=found.worked_example, **place)
        return result

    return list(map(with_line, results, searches))
