"""The instructor's sheets: extensions, overrides, submission times and exam points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from grader.assignment.points import Points
from grader.classroom.rules.course import Course, Task
from grader.classroom.rules.roster import PERSON_COLUMNS, Roster, Student
from grader.classroom.sheets.tables import Columns, Row, read_table
from grader.classroom.sheets.values import Calendar, number, yes_or_no
from grader.errors import CannotGrade
from grader.text import one_line, suggestion

T = TypeVar("T")
Key = TypeVar("Key")
Cell = tuple[Student, str]  # with the task's key

_ASSIGNMENT = {"assignment": ["assignment", "task", "homework"]}
_ATTEMPT = _ASSIGNMENT | {"attempt": ["attempt"]}
_EXTENSIONS = _ASSIGNMENT | {
    "until": ["until", "deadline", "new deadline", "extended to", "due"],
    "days": ["days", "extra days"],
}
_TIMES = _ATTEMPT | {"submitted": ["submitted", "submitted at", "submission time", "time", "timestamp"]}
_OVERRIDES = _ATTEMPT | {
    "points": ["points", "overridden points", "override"],
    "bonus": ["bonus", "bonus points"],
    "accepted": ["accepted"],
    "reason": ["reason", "why", "comment", "note"],
}
_EXAM = {"exam": ["exam", "exam points", "points"], "community": ["community", "community points", "community work"]}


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
    exams: dict[Student, Exam] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # rows about nobody known, in a course without a roster


def read_decisions(course: Course, roster: Roster) -> Decisions:
    found, sheets = Decisions(), course.sheets

    def rows(sheet: str, columns: Columns, *required: list[str]) -> Iterator[tuple[Row, Student]]:
        if sheet:
            for row in read_table(
                course.path.parent / sheet, {**PERSON_COLUMNS, **columns}, [["student", *PERSON_COLUMNS], *required]
            ):
                if student := _student(row, roster, strict=bool(sheets.roster)):
                    yield row, student
                else:
                    found.unmatched.append(row.place)

    extensions = list(rows(sheets.extensions, _EXTENSIONS, ["assignment"], ["until", "days"]))
    calendar = course.calendar.for_column(row["until"] for row, _ in extensions)
    for row, student in extensions:
        task = _task(row, course)
        until = _extended(row, task, calendar)
        found.extensions[student, task.key] = max(until, found.extensions.get((student, task.key), until))
    for row, student in rows(sheets.overrides, _OVERRIDES, ["assignment"], ["points", "bonus", "accepted"], ["reason"]):
        _keep(found.overrides.setdefault((student, _task(row, course).key), {}), _attempt(row), _override(row), row)
    times = list(rows(sheets.times, _TIMES, ["assignment"], ["submitted"]))
    calendar = course.calendar.for_column(row["submitted"] for row, _ in times)
    for row, student in times:
        if time := _value(row, "submitted", calendar.moment):
            _keep(found.times.setdefault((student, _task(row, course).key), {}), _attempt(row), time, row)
    for row, student in rows(sheets.exam, _EXAM, ["exam"]):
        _keep(found.exams, student, _exam(row, course), row)
    return found


def _student(row: Row, roster: Roster, strict: bool) -> Student | None:
    """By the first column that tells. A name counts only where the row has no id."""
    texts = [row[column] for column in PERSON_COLUMNS if row[column]]
    if not texts:
        raise row.error("the student is missing.")
    candidates = next(filter(None, map(roster.with_id, texts)), roster.with_name(texts[0]))
    if len(candidates) > 1:
        raise row.error(f"'{texts[0]}' could be {' or '.join(sorted(each.label for each in candidates))}. Give the id.")
    if strict and not candidates:
        known = [text for student in roster.students for text in (student.id, student.name)]
        raise row.error(f"'{texts[0]}' is not on the roster. {suggestion(texts[0], known, listing=False)}")
    return next(iter(candidates), None)


def _task(row: Row, course: Course) -> Task:
    name = row.required("assignment")
    try:
        return course.task(name)
    except CannotGrade as error:
        raise row.error(str(error)) from error


def _value(row: Row, column: str, read: Callable[[str], T]) -> T | None:
    try:
        return read(row[column]) if row[column] else None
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


def _override(row: Row) -> Override:
    points, bonus = _value(row, "points", number), _value(row, "bonus", number)
    accepted = bool(_value(row, "accepted", yes_or_no))
    if points is None and bonus is None and not row["accepted"]:
        raise row.error("it gives no points, bonus or accepted attempt.")
    if accepted and not row["attempt"]:
        raise row.error("say which 'attempt' is accepted.")
    return Override(points, bonus or 0, accepted, one_line(row.required("reason"), 500))


def _exam(row: Row, course: Course) -> Exam:
    exam = Exam(_value(row, "exam", number), _value(row, "community", number) or 0)
    if not 0 <= (exam.points or 0) <= course.rules.max_exam or exam.community < 0:
        raise row.error(f"exam points run from 0 to {course.rules.max_exam}, and community points from 0.")
    return exam
