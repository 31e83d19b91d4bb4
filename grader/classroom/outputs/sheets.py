"""Tables for spreadsheets and for the platforms' gradebooks. A withheld grade is an empty cell, never 0."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from grader.classroom.rules.standings import Standing
from grader.reports import wording

if TYPE_CHECKING:
    from grader.classroom.rules.gradebook import Gradebook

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


def grades_csv(standings: Iterable[Standing]) -> str:
    header = "student", "assignment", "points", "max_points", "score", "status", "confined", "cause"
    rows: list[Sequence[object]] = [(*header, "name", "bonus_points", "submitted", "remarks")]
    for each in standings:
        report = each.report
        score = None if report is None or report.score is None else round(report.score, 6)
        graded = score, each.status, report and _yes_or_no(report.confined), report and wording.main_cause(report)
        counted = each.student.name, each.bonus, each.submitted_at, "; ".join(each.all_remarks)
        rows.append((each.student.id, each.assignment, each.points, each.max_points, *graded, *counted))
    return to_csv(rows)


def gradebook_csv(book: "Gradebook") -> str:
    sums = "regular", "bonus", "passed", "surplus", "exam", "community", "final_points", "grade", "withheld"
    rows: list[Sequence[object]] = [("student", "name", *(task.key for task in book.course.tasks), *sums)]
    for line in book.lines:
        own = line.totals
        practicals = own.regular, own.bonus, _yes_or_no(own.passed), own.surplus
        exam = own.exam.points, own.exam.community, own.final_points, own.grade
        points = (each.total for each in line.standings.values())
        rows.append((line.student.id, line.student.name, *points, *practicals, *exam, " ".join(own.withheld)))
    return to_csv(rows)


def canvas_csv(rows: Sequence[Sequence[Standing]], columns: Mapping[str, str]) -> str:
    """A row is one student's standings. `columns` has Canvas's titles for assignments that it names otherwise."""
    first = rows[0] if rows else []
    titles = [columns.get(each.assignment, each.assignment) for each in first]
    table: list[Sequence[object]] = [("Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles)]
    table.append(("Points Possible", "", "", "", "", *(each.max_points for each in first)))
    for row in filter(None, rows):
        student, ids = row[0].student, row[0].student.ids
        sis = ids.get("sis") or ("" if "canvas" in ids else ids.get("id"))
        known = student.name or student.id, ids.get("canvas"), sis, ids.get("login") or ids.get("email"), ""
        table.append((*known, *(each.total for each in row)))
    return to_csv(table)


def _yes_or_no(answer: bool | None) -> str:
    return "" if answer is None else "yes" if answer else "no"
