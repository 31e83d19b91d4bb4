"""Tables for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Sequence

from grader.formats import wording
from grader.report import Report


def as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. A leading apostrophe keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_text, row) for row in rows)
    return buffer.getvalue()


def grades_csv(reports: Sequence[Report]) -> str:
    """A withheld grade has empty points, never 0."""
    header = "student", "assignment", "points", "max_points", "score", "status", "confined", "cause"
    rows = [
        (
            report.student,
            report.assignment,
            report.points,
            report.max_points,
            None if report.score is None else round(report.score, 6),
            report.status,
            "yes" if report.confined else "no",
            wording.main_cause(report),
        )
        for report in reports
    ]
    return to_csv([header, *rows])
