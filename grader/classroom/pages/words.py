"""What the staff's pages call people, assignments, mistakes and rules."""

from collections import Counter
from datetime import datetime, time, timedelta

from grader.classroom.attention import Kind
from grader.classroom.people.person import Person
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.classroom.sheets.values import Calendar
from grader.report import Report

TIME_SOURCES = {
    "sheet": "from the times sheet",
    "platform": "from the platform",
    "late mark": "Canvas says only that it was late",
    "none": "no time is known",
}
_UNDIAGNOSED = {
    "wrong": "Wrong, cause unknown",
    "crashed": "Crashed",
    "time": "Out of time",
    "memory": "Out of memory",
}


def name_of(person: Person) -> str:
    return person.name or person.id


def as_words(identifier: str) -> str:
    text = identifier.replace("_", " ")
    return text[:1].upper() + text[1:]


def deadline(moment: datetime, calendar: Calendar) -> str:
    """Midnight would be read as the end of the day that it begins."""
    if moment.astimezone(calendar.zone).time() == time.min:
        return f"{(moment - timedelta(seconds=1)).astimezone(calendar.zone):%Y-%m-%d}, end of day"
    return calendar.shown(moment)


def duration(span: timedelta) -> str:
    hours, minutes = divmod(span // timedelta(minutes=1), 60)
    days, hours = divmod(hours, 24)
    parts = (days, "day" if days == 1 else "days"), (hours, "h"), (minutes, "min")
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "under a minute"


def titles_of(book: Gradebook) -> dict[str, str]:
    """Each assignment's title, by its name. Two with the same title are told apart by the course's names for them."""
    titles = {}
    for task in book.course.tasks:
        reports = (standing.report for standing in book.by_assignment.get(task.name, []))
        titles[task.name] = next((each.assignment_title for each in reports if each), "") or as_words(task.key)
    uses = Counter(titles.values())
    for task in book.course.tasks:
        if uses[titles[task.name]] > 1:
            titles[task.name] += f" ({task.key})"
    return titles


def mistakes_of(report: Report | None) -> dict[str, str]:
    """Why the tests took points: each mistake's name, and its diagnosis if it has one."""
    found: dict[str, str] = {}
    for result in report.test_results if report else ():
        if result.score is not None and result.verdict in _UNDIAGNOSED:
            name = as_words(result.diagnosis_name) if result.diagnosis_name else _UNDIAGNOSED[result.verdict]
            found.setdefault(name, result.diagnosis or "")
    return found


def rules_of(standing: Standing) -> list[str]:
    """The course's rules that bear on it."""
    counted = standing.counted or standing.shown
    applies = {
        "Late": counted and counted.late,
        "Extension": standing.terms.extended_to,
        "Override": standing.terms.overrides,
        "Bonus": standing.bonus,
        "Team's solution": counted and not counted.own,
        "Several attempts": len(standing.reckonings) > 1,
        "Earlier attempt counts": counted and counted.own and counted is not standing.shown,
        "No time known": any(notice.kind in (Kind.NO_TIME, Kind.NO_TIME_FROM_MOODLE) for notice in standing.notices),
    }
    return [rule for rule, holds in applies.items() if holds]
