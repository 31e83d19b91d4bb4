"""Finds the table in a spreadsheet by its column headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.sheets.grids import Grid, readings
from grader.errors import CannotGrade
from grader.text import folded, one_line

MAX_ROWS_ABOVE_HEADINGS = 50
_NOTHING = "", "-", "–", "—", "n/a", "#n/a", "null"

# Each column's headings, the likeliest first.
Columns = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Row:
    place: str  # the file and the row's number, for messages
    cells: dict[str, str]  # only the columns that the table has

    def __getitem__(self, column: str) -> str:
        text = self.cells.get(column, "")
        return "" if text.lower() in _NOTHING else text

    def required(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"the {column} is missing.")
        return self[column]

    def error(self, text: str) -> CannotGrade:
        return CannotGrade(f"{self.place}: {one_line(text, 500)}")


@dataclass(frozen=True)
class _Layout:
    grid: Grid
    heading_row: int
    positions: dict[str, int]

    @property
    def overlong_rows(self) -> list[int]:
        width = len(self.grid[self.heading_row])
        return [index for index in range(self.heading_row, len(self.grid)) if any(self.grid[index][width:])]


def read_table(path: Path, columns: Columns, required: Sequence[Sequence[str]]) -> list[Row]:
    """The rows below the headings. Of each group in `required`, some column must be there. Others are ignored."""
    layouts = [
        _Layout(grid, index, positions)
        for grid in readings(path)
        for index, row in enumerate(grid[:MAX_ROWS_ABOVE_HEADINGS])
        if (positions := _positions(row, columns)) and all(positions.keys() & set(group) for group in required)
    ]
    if not layouts:
        wanted = ", ".join(" or ".join(f"'{columns[name][0]}'" for name in group[:2]) for group in required)
        raise CannotGrade(f"{path} needs a row of headings with {wanted}.")
    layout = max(layouts, key=lambda one: (len(one.positions), not one.overlong_rows))
    headings = layout.grid[layout.heading_row]
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") and any(
        other.grid != layout.grid and len(other.positions) == len(layout.positions) for other in layouts
    ):
        raise CannotGrade(f"{path} has several sheets with these headings. Keep one.")
    if overlong := layout.overlong_rows:
        raise CannotGrade(f"{path}, row {overlong[0] + 1}: more cells than headings. Put text with commas in quotes.")
    keys = [heading_key(heading) for heading in headings]
    for position in layout.positions.values():
        if keys.count(keys[position]) > 1:
            raise CannotGrade(f"{path} has two columns named '{one_line(headings[position])}'. Rename one.")
    return [
        Row(f"{path}, row {number}", {name: "".join(row[at : at + 1]) for name, at in layout.positions.items()})
        for number, row in enumerate(layout.grid[layout.heading_row + 1 :], layout.heading_row + 2)
        if row != headings and any("".join(row[at : at + 1]) for at in layout.positions.values())
    ]


def heading_key(heading: str) -> str:
    """`E-mail address`, `email_address` and `EmailAddress:` are one heading."""
    return re.sub(r"[\W_]", "", folded(heading))


def _positions(row: list[str], columns: Columns) -> dict[str, int]:
    unclaimed = {heading_key(cell): position for position, cell in enumerate(row)}
    positions = {}
    for name, headings in columns.items():
        if key := next((key for key in map(heading_key, headings) if key in unclaimed), None):
            positions[name] = unclaimed.pop(key)
    return positions
