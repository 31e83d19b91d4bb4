"""Tables for spreadsheets. A withheld grade is an empty cell, never 0."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.reports import wording

_HARMLESS = re.compile(r"-[\d.,]*")  # a negative number, or Moodle's mark for nothing


def as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. A leading apostrophe keeps it text."""
    if isinstance(cell, Decimal):
        return f"{cell.normalize():f}"
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if risky else cell


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_text, row) for row in rows)
    return buffer.getvalue()


def grades_csv(book: Gradebook) -> str:
    header = "student", "assignment", "points", "max_points", "score", "status", "confined", "cause"
    rows: list[Sequence[object]] = [(*header, "name", "bonus_points", "submitted", "remarks")]
    for each in book.standings:
        report, counted = each.report, each.counted
        counted_score = counted.attempt.report.score if counted else None
        score = None if counted_score is None else round(counted_score, 6)
        tested = score, each.status, report and _yes_or_no(report.confined), cause_of(each)
        timed = counted or each.shown
        submitted = book.course.calendar.shown(timed.time) if timed and timed.time else ""
        ruled = each.person.name, each.bonus, submitted, "; ".join(filter(None, [*each.remarks, each.reason]))
        rows.append((each.person.id, each.assignment, each.points, each.max_points, *tested, *ruled))
    return to_csv(rows)


def cause_of(standing: Standing) -> str:
    """For staff: why the grade is withheld, or else why the tests took points."""
    if standing.withheld:
        return standing.withheld.cause or standing.withheld.kind.title
    return wording.main_cause(standing.report) if standing.report else ""


def gradebook_csv(book: Gradebook) -> str:
    sums = "regular", "bonus", "passed", "surplus", "exam", "community", "final_points", "grade", "withheld"
    rows: list[Sequence[object]] = [("student", "name", *(task.key for task in book.course.tasks), *sums)]
    for line in book.lines:
        own = line.totals
        practicals = own.regular, own.bonus, _yes_or_no(own.passed), own.surplus
        exam = own.exam.points, own.exam.community, own.final_points, own.grade
        points = (each.total for each in line.standings.values())
        rows.append((line.person.id, line.person.name, *points, *practicals, *exam, " ".join(own.withheld)))
    return to_csv(rows)


def _yes_or_no(answer: bool | None) -> str:
    return "" if answer is None else "yes" if answer else "no"
