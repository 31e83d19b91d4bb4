"""The course file."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, Struct

from grader.assignment.layers import locate, read_layers
from grader.assignment.points import Deadlines
from grader.classroom.downloads.teams import MAX_LISTED
from grader.classroom.sheets.values import Calendar
from grader.errors import CannotGrade
from grader.settings_file import converted, plain_key, read_toml, tidied
from grader.text import suggestion

COURSE_FILE = Path("course.toml")
Count = Annotated[int, Meta(ge=0, le=1_000_000)]


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    points_to_pass: Count = 0  # regular ones; any points above this are the surplus
    max_surplus: Count = 0
    max_exam: Count = 100
    max_community: Count = 0
    grades: dict[str, Decimal] = {}  # the least exam total for each
    failing_grade: str | int = "failed"


class SheetNames(Struct, frozen=True, forbid_unknown_fields=True):
    roster: str = ""
    extensions: str = ""
    overrides: str = ""
    times: str = ""
    exam: str = ""


class _TaskSettings(Struct, frozen=True, forbid_unknown_fields=True):
    source: str = ""
    by_hand: bool = False
    points: Count | None = None
    bonus_points: Count = 0
    deadline: Any = None
    second_deadline: Any = None
    late_points: Count | None = None
    interpolate: bool = False
    canvas_column: str = ""


class _CourseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    time_zone: str
    assignments: dict[str, _TaskSettings]
    title: str = ""
    day_first: bool | None = None
    teams: bool = False
    team_size: Annotated[int, Meta(ge=1, le=MAX_LISTED - 1)] = 3
    rules: Rules = Rules()
    sheets: SheetNames = SheetNames()


@dataclass(frozen=True)
class Task:
    """An assignment as the course sets it."""

    key: str  # its name in the course file and the sheets
    name: str  # its name in the store and the outputs: that of the source with which it was first graded
    source: str | None  # as `find_assignment` takes it; None if it is graded by hand
    points: int
    bonus_points: int
    deadlines: Deadlines | None
    canvas_column: str

    def deadlines_until(self, first: datetime | None, calendar: Calendar) -> Deadlines | None:
        """After an extension. The second deadline moves by as much as the first, on the course's clocks."""
        if self.deadlines is None or first is None:
            return self.deadlines
        shift = first.astimezone(calendar.zone) - self.deadlines.first.astimezone(calendar.zone)
        second = self.deadlines.second and calendar.instant(self.deadlines.second.astimezone(calendar.zone) + shift)
        return replace(self.deadlines, first=first, second=second)


@dataclass(frozen=True)
class Course:
    path: Path | None  # None without a course file: then there are no rules, and each student's latest files count
    title: str
    calendar: Calendar
    tasks: list[Task]
    team_size: int = 1  # a solution counts for every member that it lists, if they are at most so many
    rules: Rules = Rules()
    sheets: SheetNames = SheetNames()

    def sheet(self, name: str) -> Path:
        assert self.path
        return self.path.parent / name

    def find_task(self, text: str) -> Task | None:
        """By its table's name, or else by its name in the store or its source's."""
        names = [(task.key, task) for task in self.tasks] + [(task.name, task) for task in self.tasks]
        names += [(Path(task.source).name, task) for task in self.tasks if task.source]
        return next((task for name, task in names if plain_key(name) == plain_key(text)), None)

    def task(self, text: str) -> Task:
        if task := self.find_task(text):
            return task
        raise CannotGrade(f"{self.path} has no assignment '{text}'. {suggestion(text, [t.key for t in self.tasks])}")


def read_course(path: Path) -> Course:
    settings = converted(tidied(read_toml(path), _CourseSettings, path), _CourseSettings, path)
    calendar = Calendar(_zone(settings.time_zone, path), settings.day_first)
    tasks: dict[str, Task] = {}
    for key, each in settings.assignments.items():
        try:
            task = _task(key, each, calendar, path.parent)
        except (ValueError, CannotGrade) as error:
            raise CannotGrade(f"{path}: [assignments.{key}]: {error}") from error
        if tasks.setdefault(task.name, task) is not task:
            raise CannotGrade(f"{path}: '{tasks[task.name].key}' and '{key}' are both {task.name}. Keep one.")
    columns = [task.canvas_column for task in tasks.values()]
    if shared := [column for column in columns if columns.count(column) > 1]:
        raise CannotGrade(f"{path}: two assignments have the canvas_column '{shared[0]}'. Give each its own.")
    team_size = settings.team_size if settings.teams else 1
    return Course(path, settings.title, calendar, list(tasks.values()), team_size, settings.rules, settings.sheets)


def course_without_rules(points: Mapping[str, int]) -> Course:
    """`points` are those on offer in each assignment."""
    tasks = [Task(name, name, None, maximum, 0, None, name) for name, maximum in sorted(points.items())]
    return Course(None, "", Calendar(ZoneInfo("UTC")), tasks)


@functools.cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones() - {"localtime"}}


def _zone(name: str, path: Path) -> ZoneInfo:
    zones = _zones()
    if name.strip().lower() not in zones:
        hint = suggestion(name, zones.values(), listing=False) or "Write it like Europe/Prague."
        raise CannotGrade(f"{path}: 'time_zone': there is no zone '{name}'. {hint}")
    return ZoneInfo(zones[name.strip().lower()])


def _task(key: str, settings: _TaskSettings, calendar: Calendar, beside: Path) -> Task:
    name, source, points = key, None, settings.points
    if not settings.by_hand:
        folder, edition = locate(settings.source or key, beside)
        suffix = f"@{edition}" if edition else ""
        name, source = folder.name + suffix, f"{folder}{suffix}"
        points = read_layers(folder, edition).spec().points if points is None else points
    if points is None:
        raise ValueError("an assignment that is graded by hand needs 'points'.")
    deadlines = _deadlines(settings, points, calendar)
    return Task(key, name, source, points, settings.bonus_points, deadlines, settings.canvas_column or key)


def _deadlines(settings: _TaskSettings, points: int, calendar: Calendar) -> Deadlines | None:
    first, second = (
        None if value is None else calendar.typed_deadline(str(value))
        for value in (settings.deadline, settings.second_deadline)
    )
    if (second is None) != (settings.late_points is None):
        raise ValueError("'second_deadline' and 'late_points' go together.")
    if (settings.late_points or 0) > points:
        raise ValueError(f"'late_points' is {settings.late_points}, more than the {points} points for work on time.")
    if second and not (first and first < second):
        raise ValueError("'second_deadline' must come after a 'deadline'.")
    return Deadlines(first, points, second, settings.late_points or 0, settings.interpolate) if first else None
