"""The row that an instructor pastes into the overrides sheet, in the order of that sheet's own columns."""

from typing import NamedTuple

from grader.classroom.outputs.sheets import as_text
from grader.classroom.rules.standings import Standing
from grader.classroom.sheets.tables import Form

_TYPED = "points", "bonus", "attempt", "accepted", "reason"  # the page has a field for each
_USUAL_FORM = Form(["student", "assignment", *_TYPED], ",")


class OverrideRow(NamedTuple):
    columns: list[str]
    cells: list[str]  # empty where the instructor types
    separator: str
    lacking: list[str]  # the columns that the sheet could have, and has not


def override_row(standing: Standing, form: Form | None) -> OverrideRow:
    form, person = form or _USUAL_FORM, standing.person
    known = {kind: person.first(kind) for kind in person.ids}
    known |= {"student": person.id, "name": person.name, "assignment": standing.terms.task.key}
    if "student" not in form.columns and not any(known.get(column) for column in form.columns if column in person.ids):
        # The sheet knows people by something that this one lacks, or by their names in two parts.
        first, _, last = person.name.rpartition(" ")
        known |= {"id": person.id, "first": first, "last": last, "name": person.name or person.id}
    return OverrideRow(
        columns=form.columns,
        cells=[str(as_text(known.get(column, ""))) for column in form.columns],
        separator=form.separator or "\t",  # pasted into a workbook, tabs part the cells
        lacking=[column for column in _TYPED if column not in form.columns],
    )
