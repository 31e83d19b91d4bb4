"""Finds the table in a spreadsheet by its column headings, and refuses one that could be misread."""

import difflib
import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.sheets.grids import Grid, readings
from grader.classroom.sheets.values import has_time_of_day, is_time_of_day
from grader.errors import CannotGrade
from grader.text import folded, one_line

MAX_ROWS_ABOVE_HEADINGS = 50
_NOTHING = "", "-", "–", "—", "n/a", "#n/a", "null"
_NEARLY = 0.8  # how alike a heading must be to one of ours to count as a slip


@dataclass(frozen=True)
class Column:
    headings: Sequence[str]  # the likeliest first
    vague: Sequence[str] = ()  # headings that mean this column only where the sheet has none of the above
    repeatable: bool = False  # if two columns are headed for it, the first will do
    decides_points: bool = False  # then a heading that only contains one of ours is refused too


Columns = Mapping[str, Column]


@dataclass(frozen=True)
class Row:
    place: str  # the file and the row's number, for messages
    cells: dict[str, str]  # only the columns that the table has
    headings: Sequence[str]
    vague: frozenset[str]  # the columns that were found under a vague heading
    unread: dict[str, str]  # the other cells, by their headings
    time_of_day: list[str]  # those among them that hold only that

    def __getitem__(self, column: str) -> str:
        text = self.cells.get(column, "")
        return "" if text.lower() in _NOTHING else text

    def required(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"the {column} is missing.")
        return self[column]

    def date_and_time(self, column: str) -> str:
        """A date's time of day may have a column of its own."""
        if not self[column] or not self.time_of_day or has_time_of_day(self[column].removesuffix(" 00:00:00")):
            return self[column]
        if len(set(self.time_of_day)) > 1:
            raise self.error(f"several cells hold a time of day. Put the time into the cell with {self[column]}.")
        return f"{self[column].removesuffix(' 00:00:00')} {self.time_of_day[0]}"

    def error(self, text: str) -> CannotGrade:
        return CannotGrade(f"{self.place}: {one_line(text, 500)}")


@dataclass(frozen=True)
class Form:
    """How to write a new row of a sheet."""

    columns: list[str]  # our name for each, from left to right; empty for one that we do not read
    separator: str  # none in a workbook


@dataclass(frozen=True)
class _Layout:
    grid: Grid
    heading_row: int
    positions: dict[str, int]

    @property
    def headings(self) -> list[str]:
        return self.grid.rows[self.heading_row]

    @functools.cached_property
    def body(self) -> dict[int, list[str]]:
        """By the rows' numbers in a spreadsheet, and each as long as the headings at least."""
        below = enumerate(self.grid.rows[self.heading_row + 1 :], self.heading_row + 2)
        width = len(self.headings)
        return {number: row + [""] * (width - len(row)) for number, row in below if row != self.headings and any(row)}

    @property
    def overlong_rows(self) -> list[int]:
        return [number for number, row in self.body.items() if any(row[len(self.headings) :])]


def read_table(path: Path, columns: Columns, required: Sequence[Sequence[str]]) -> list[Row]:
    """The rows below the headings. Of each group in `required`, some column must be there."""
    layout = _find_layout(path, columns, required)
    refuse_broken_quotes(path, layout.grid, layout.heading_row)
    if overlong := layout.overlong_rows:
        raise CannotGrade(f"{path}, row {overlong[0]}: more cells than headings. Put text with commas in quotes.")
    headings, body, positions = layout.headings, layout.body, layout.positions
    unread = [at for at in range(len(headings)) if at not in positions.values()]
    for at in unread:
        _refuse_lookalike(f"{path}, row {layout.heading_row + 1}", at, layout, columns)
    vague = frozenset(name for name, at in positions.items() if _is_among(headings[at], columns[name].vague))
    return [
        Row(
            place=f"{path}, row {number}",
            cells={name: row[at] for name, at in positions.items()},
            headings=headings,
            vague=vague,
            unread={headings[at]: row[at] for at in unread},
            time_of_day=[row[at] for at in unread if is_time_of_day(row[at])],
        )
        for number, row in body.items()
        if any(row[at] for at in positions.values())
    ]


def read_form(path: Path, columns: Columns, required: Sequence[Sequence[str]]) -> Form:
    layout = _find_layout(path, columns, required)
    names = {position: name for name, position in layout.positions.items()}
    return Form([names.get(position, "") for position in range(len(layout.headings))], layout.grid.separator)


def heading_key(heading: str) -> str:
    """`E-mail address`, `email_address` and `EmailAddress:` are one heading."""
    return re.sub(r"[\W_]", "", folded(heading))


def refuse_broken_quotes(path: Path, grid: Grid, heading_row: int) -> None:
    """Two stray quotes can also pair up, and turn the rows between them into one cell."""
    separators = len(grid.rows[heading_row]) - 1
    swallowing = [
        index
        for index, row in enumerate(grid.rows)
        if grid.separator
        and any(_looks_like_a_row(line, grid, separators) for cell in row for line in cell.splitlines()[1:])
    ]
    if broken := [index for index in (*grid.misquoted, *swallowing) if index >= heading_row]:
        raise CannotGrade(
            f'{path}, row {min(broken) + 1}: a quote (") is not closed where its cell ends. Close it, or remove it.'
        )


def _looks_like_a_row(line: str, grid: Grid, separators: int) -> bool:
    """In a sentence, commas are followed by spaces, and no number stands alone between two."""
    parts = line.split(grid.separator)
    if len(parts) <= max(separators, 1):
        return False
    return any(part.strip().isdecimal() for part in parts) or not all(part.startswith(" ") for part in parts[1:])


def _find_layout(path: Path, columns: Columns, required: Sequence[Sequence[str]]) -> _Layout:
    grids = list(readings(path))
    candidates = [
        _Layout(grid, index, positions)
        for grid in grids
        for index, row in enumerate(grid.rows[:MAX_ROWS_ABOVE_HEADINGS])
        if (positions := _positions(row, columns))
    ]
    layouts = [one for one in candidates if all(one.positions.keys() & set(group) for group in required)]
    if not layouts:
        wanted = ", ".join(" or ".join(f"'{columns[name].headings[0]}'" for name in group[:2]) for group in required)
        raise CannotGrade(f"{path} needs a row of headings with {wanted}.")
    layout = max(layouts, key=lambda one: (len(one.positions), not one.overlong_rows))
    rivals = (one for one in layouts if one.grid != layout.grid and len(one.positions) == len(layout.positions))
    if not layout.grid.separator and any(rivals):
        raise CannotGrade(f"{path} has several sheets with these headings. Keep one.")
    return layout


def _positions(row: list[str], columns: Columns) -> dict[str, int]:
    unclaimed = {heading_key(cell): position for position, cell in enumerate(row)}
    positions = {}
    for name, column in columns.items():
        keys = map(heading_key, [*column.headings, *column.vague])
        if key := next((key for key in keys if key in unclaimed), None):
            positions[name] = unclaimed.pop(key)
    return positions


def _refuse_lookalike(place: str, position: int, layout: _Layout, columns: Columns) -> None:
    """A column that is not ours is ignored, unless it seems meant to be."""
    heading, rows = layout.headings[position], layout.body.values()
    for name, column in columns.items():
        if name in layout.positions:
            used = layout.positions[name]
            if heading_key(heading) == heading_key(layout.headings[used]):
                raise CannotGrade(f"{place}: there are two columns named '{one_line(heading)}'. Rename one.")
            differs = any(row[position] and row[position] != row[used] for row in rows)
            if _is_among(heading, column.headings) and differs and not column.repeatable:
                raise CannotGrade(
                    f"{place}: '{one_line(heading)}' and '{one_line(layout.headings[used])}' could both be the "
                    f"{column.headings[0]}. Rename the one that is not."
                )
        elif _resembles(heading, column) and any(row[position] for row in rows):
            raise CannotGrade(
                f"{place}: the heading '{one_line(heading)}' is nearly '{column.headings[0]}'. Write it so, or rename "
                "it to something else if that column is not to be read."
            )


def _is_among(heading: str, headings: Sequence[str]) -> bool:
    return heading_key(heading) in map(heading_key, headings)


def _resembles(heading: str, column: Column) -> bool:
    typed, keys = heading_key(heading), [heading_key(own) for own in column.headings]
    if not column.decides_points:
        # Rosters have many columns such as `Student type`, so only a slip of the finger counts there.
        return any(_is_one_slip(typed, key) for key in keys)
    words = {word.rstrip("s") for word in re.findall(r"[a-z]+", folded(heading))}
    return any(key.rstrip("s") in words for key in keys) or bool(difflib.get_close_matches(typed, keys, cutoff=_NEARLY))


def _is_one_slip(typed: str, meant: str) -> bool:
    """Two letters swapped, or one dropped or doubled."""
    if len(meant) < 5:
        return False
    shorter, longer = sorted([typed, meant], key=len)
    dropped = any(longer[:at] + longer[at + 1 :] == shorter for at in range(len(longer)))
    return dropped or sorted(typed) == sorted(meant)
