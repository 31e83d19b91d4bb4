"""The instructor's sheets: extensions, overrides, submission times and exam points."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from msgspec import structs

from grader.assignment.points import Deadlines, Points
from grader.classroom.attention import Kind, Notice
from grader.classroom.people.person import Directory, Person
from grader.classroom.people.roster import PERSON_COLUMNS, Roster, person_in
from grader.classroom.rules.course import Course, Task
from grader.classroom.sheets.grids import WORKBOOKS
from grader.classroom.sheets.tables import Column, Columns, Form, Row, read_form, read_table
from grader.classroom.sheets.values import Calendar, has_time_of_day, number, yes_or_no
from grader.errors import CannotGrade
from grader.text import one_line

T = TypeVar("T")
Key = TypeVar("Key")
Cell = tuple[Person, str]  # with the assignment's name in the store

_NUMBER = r"[+-]?\d{1,3}([.,]\d+)?"
_ASSIGNMENT = {"assignment": Column(["assignment"], ["task", "homework"])}
_ATTEMPT = _ASSIGNMENT | {"attempt": Column(["attempt"], decides_points=True)}
_EXTENSIONS = _ASSIGNMENT | {
    "until": Column(["until", "new deadline", "extended to"], ["deadline", "due"], decides_points=True),
    "days": Column(["days", "extra days"], decides_points=True),
}
_TIMES = _ATTEMPT | {
    "submitted": Column(
        ["submitted", "submitted at"], ["submission date", "submission time", "timestamp", "date", "time"]
    )
}
_OVERRIDES = _ATTEMPT | {
    "points": Column(["points", "overridden points", "override", "pts"], decides_points=True),
    "bonus": Column(["bonus", "bonus points", "bonus pts"], decides_points=True),
    "accepted": Column(["accepted", "accept"], decides_points=True),
    "reason": Column(["reason", "why", "comment", "note"], repeatable=True),
}
_EXAM = {
    "exam": Column(["exam", "exam points", "points"], decides_points=True),
    "community": Column(["community", "community points", "community work"], decides_points=True),
}


@dataclass(frozen=True)
class Override:
    points: Points | None
    bonus: Points
    accepted: bool
    reason: str


@dataclass(frozen=True)
class Exam:
    points: Points | None
    community: Points


@dataclass
class Decisions:
    """Overrides and times are kept by the attempt's number, or under None where the row names none."""

    extensions: dict[Cell, datetime] = field(default_factory=dict)  # the new first deadline
    overrides: dict[Cell, dict[int | None, Override]] = field(default_factory=dict)
    times: dict[Cell, dict[int | None, datetime]] = field(default_factory=dict)
    exams: dict[Person, Exam] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def extend(self, cell: Cell, until: datetime) -> None:
        self.extensions[cell] = max(until, self.extensions.get(cell, until))


def read_decisions(course: Course, directory: Directory, roster: Roster) -> Decisions:
    found, sheets = Decisions(notices=list(_sheets_not_named(course))), course.sheets

    def rows(sheet: str, columns: Columns, *required: list[str]) -> Iterator[tuple[Row, Person]]:
        if not sheet:
            return
        path = course.sheet(sheet)
        table = read_table(path, {**PERSON_COLUMNS, **columns}, [["student", *PERSON_COLUMNS], *required])
        if columns in (_OVERRIDES, _EXAM):
            found.notices += [Notice(Kind.COLUMN_UNUSED, f"{path}: '{text}'") for text in _unread_numbers(table)]
        for row in table:
            if person := person_in(row, directory, roster):
                yield row, person
            else:
                found.notices.append(Notice(Kind.ROW_UNUSED, row.place))

    extensions = list(rows(sheets.extensions, _EXTENSIONS, ["assignment"], ["until", "days"]))
    calendar = course.calendar.for_column(row["until"] for row, _ in extensions)
    for row, person in extensions:
        task = _task(row, course)
        found.extend((person, task.name), _extended(row, task, calendar))
    for row, person in rows(sheets.overrides, _OVERRIDES, ["assignment"], ["points", "bonus", "accepted"], ["reason"]):
        task = _task(row, course)
        override, earlier = _override(row, task), found.overrides.setdefault((person, task.name), {})
        _keep(earlier, _attempt(row), override, row)
        if sum(each.accepted for each in earlier.values()) > 1:
            raise row.error("an earlier row accepts another attempt of the same student. Keep one.")
        largest = max(task.points, task.bonus_points)
        if (override.points or 0) < 0 or not -largest <= override.bonus <= largest:
            found.notices.append(Notice(Kind.OVERRIDE_UNUSUAL, row.place, person, task.name))
    times = list(rows(sheets.times, _TIMES, ["assignment"], ["submitted"]))
    calendar = course.calendar.for_column(row["submitted"] for row, _ in times)
    for row, person in times:
        task = _task(row, course)
        deadlines = task.deadlines_until(found.extensions.get((person, task.name)), calendar)
        if time := _submitted(row, deadlines, calendar):
            _keep(found.times.setdefault((person, task.name), {}), _attempt(row), time, row)
    for row, person in rows(sheets.exam, _EXAM, ["exam"]):
        _keep(found.exams, person, _exam(row, course), row)
    return found


def overrides_form(course: Course) -> Form | None:
    if not course.sheets.overrides:
        return None
    return read_form(
        course.sheet(course.sheets.overrides), {**PERSON_COLUMNS, **_OVERRIDES}, [["assignment"], ["reason"]]
    )


def _sheets_not_named(course: Course) -> Iterator[Notice]:
    """Files such as overrides.csv beside the course file, which the instructor may believe to count."""
    sheets = structs.asdict(course.sheets)
    named = {course.sheet(name).resolve() for name in sheets.values() if name}
    for path in sorted(course.path.parent.glob("*.*")) if course.path else []:
        kind = path.stem.lower()
        if kind in sheets and path.suffix.lower() in (".csv", *WORKBOOKS) and path.resolve() not in named:
            instead = f', in place of "{sheets[kind]}"' if sheets[kind] else ""
            yield Notice(Kind.SHEET_UNUSED, f'{kind} = "{path.name}"{instead}')


def _unread_numbers(table: list[Row]) -> list[str]:
    """The headings of such columns. One like `penalty` or `retake` may be meant to count."""
    headings = (text for row in table for text, cell in row.unread.items() if text and re.fullmatch(_NUMBER, cell))
    return [one_line(text) for text in dict.fromkeys(headings)]


def _task(row: Row, course: Course) -> Task:
    name = row.required("assignment")
    try:
        return course.task(name)
    except CannotGrade as error:
        raise row.error(str(error)) from error


def _value(row: Row, column: str, read: Callable[[str], T]) -> T | None:
    text = row.date_and_time(column) if column in ("until", "submitted") else row[column]
    try:
        return read(text) if text else None
    except ValueError as error:
        raise row.error(f"{column}: {error}") from error


def _keep(table: dict[Key, T], key: Key, value: T, row: Row) -> None:
    if table.setdefault(key, value) != value:
        raise row.error("an earlier row says otherwise of the same student. Keep one.")


def _attempt(row: Row) -> int | None:
    attempt = _value(row, "attempt", number)
    if attempt is not None and (not isinstance(attempt, int) or attempt < 1):
        raise row.error("attempts are numbered 1, 2, 3 and so on.")
    return attempt


def _extended(row: Row, task: Task, calendar: Calendar) -> datetime:
    until, days = _value(row, "until", calendar.deadline), _value(row, "days", number)
    if task.deadlines is None:
        raise row.error(f"{task.key} has no deadline to extend.")
    if (until is None) == (days is None) or not 0 <= (days or 0) <= 1000:
        raise row.error("give either the new deadline, under 'until', or up to 1000 'days'.")
    until = until or calendar.days_after(task.deadlines.first, float(days or 0))
    if until < task.deadlines.first:
        raise row.error(f"{row['until']} is before the deadline of {task.key}, so it is no extension.")
    return until


def _submitted(row: Row, deadlines: Deadlines | None, calendar: Calendar) -> datetime | None:
    time = _value(row, "submitted", calendar.moment)
    if time and deadlines and not has_time_of_day(row.date_and_time("submitted")):
        day_ends = calendar.days_after(time, 1)
        if any(deadline and time < deadline < day_ends for deadline in (deadlines.first, deadlines.second)):
            raise row.error(f"a deadline falls on {row['submitted']}, so give the time of day too.")
    return time


def _override(row: Row, task: Task) -> Override:
    points, bonus = _value(row, "points", number), _value(row, "bonus", number)
    accepted = bool(_value(row, "accepted", yes_or_no))
    if points is None and bonus is None and not row["accepted"]:
        raise row.error("it gives no points, bonus or accepted attempt.")
    if points is not None and points > task.points:
        raise row.error(f"{points} points are more than the {task.points} of {task.key}. Put any more under 'bonus'.")
    if accepted and not row["attempt"]:
        raise row.error("say which 'attempt' is accepted.")
    return Override(points, bonus or 0, accepted, one_line(row.required("reason"), 500))


def _exam(row: Row, course: Course) -> Exam:
    exam = Exam(_value(row, "exam", number), _value(row, "community", number) or 0)
    if not 0 <= (exam.points or 0) <= course.rules.max_exam or exam.community < 0:
        raise row.error(f"exam points run from 0 to {course.rules.max_exam}, and community points from 0.")
    return exam
