"""What one student has for one assignment: the best of their own and their team's attempts, under the deadlines."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from grader.assignment import points as scoring
from grader.assignment.points import Deadlines, Points, points_for
from grader.classroom.rules.course import Course, Task
from grader.classroom.rules.decisions import Decisions, Override
from grader.classroom.rules.roster import Student
from grader.classroom.store.attempts import Attempt
from grader.report import Report

NO_TIME = "No submission time is known, so these count as on time"
_NO_OVERRIDE = Override(None, 0, False, "")


@dataclass(frozen=True)
class Standing:
    student: Student
    assignment: str
    max_points: int
    points: Points | None = None  # regular ones; None when nothing was handed in, or the grade is withheld
    bonus: Points = 0
    attempt: Attempt | None = None  # the one to give feedback on: their own latest, or else their team's
    handed_in: bool = False  # that attempt is their own
    submitted_at: str = ""  # of the attempt that counts
    remarks: list[str] = field(default_factory=list)  # what the rules did, in words that name nobody
    reason: str = ""  # the instructor's, for an override
    doubts: dict[str, str] = field(default_factory=dict)  # for the instructor: topics, each with its details

    @property
    def total(self) -> Points | None:
        return None if self.points is None else self.points + self.bonus

    @property
    def all_remarks(self) -> list[str]:
        return [*self.remarks, *filter(None, [self.reason])]

    @property
    def report(self) -> Report | None:
        return self.attempt.report if self.attempt else None

    @property
    def status(self) -> str:
        if self.report is None:
            return "missing" if self.points is None else "by_hand"
        return "ambiguous" if self.points is None and self.report.points is not None else self.report.status


@dataclass(frozen=True)
class Entry:
    """An attempt that may count for a student."""

    attempt: Attempt
    own: bool
    time: datetime | None  # as the instructor gave it for whoever handed it in


def plain_standing(attempt: Attempt) -> Standing:
    """Without a course there are no rules, and the attempt stands as it was graded."""
    sender, report = attempt.sender, attempt.report
    ids = {"canvas": sender.student} if sender.platform == "canvas" else {}
    time = sender.submitted_at.isoformat(" ", "minutes") if sender.submitted_at else ""
    remarks = ["late, says Canvas"] if sender.late else []
    student = Student(sender.student, sender.name, ids)
    return Standing(student, attempt.assignment, report.max_points, report.points, 0, attempt, True, time, remarks)


def standing(student: Student, task: Task, entries: Sequence[Entry], course: Course, decisions: Decisions) -> Standing:
    """The student's own entries come first, oldest first, so an attempt's number is its place among `entries`."""
    overrides = decisions.overrides.get((student, task.key), {})
    general, own = overrides.get(None, _NO_OVERRIDE), sum(entry.own for entry in entries)
    result = Standing(student, task.name, task.points, attempt=_shown(entries), handed_in=own > 0)
    if beyond := [number for number in overrides if number and number > len(entries)]:
        result.doubts["An override names an attempt that does not exist, and is not applied"] = f"attempt {beyond[0]}"
    if None in decisions.times.get((student, task.key), {}) and own > 1:
        result.doubts["Withheld: there are several attempts, so the times sheet must name one"] = ""
        return result
    extended = decisions.extensions.get((student, task.key))
    deadlines = _moved(task.deadlines, extended, course) if task.deadlines and extended else task.deadlines
    times = [_time_of(entry, task, course) for entry in entries]
    attempts = [
        _scored(number, entry, time, task, deadlines, overrides.get(number, _NO_OVERRIDE), general)
        for number, (entry, time) in enumerate(zip(entries, times, strict=True), 1)
    ]
    if not entries and (general.points is not None or general.bonus):
        return dataclasses.replace(result, points=general.points or 0, bonus=general.bonus, reason=general.reason)
    if (best := scoring.best_attempt(attempts)) is None:
        return result
    # A last attempt that could not be graded may be the best one.
    last_withheld = own and entries[own - 1].attempt is result.attempt and attempts[own - 1].points is None
    if last_withheld and not any(
        each.accepted or each.overridden_points is not None for each in (best, attempts[own - 1])
    ):
        return result

    number = abs(best.id)
    entry, time = entries[number - 1], times[number - 1]
    known_time = entry.time or entry.attempt.sender.submitted_at
    reason = "; ".join(filter(None, [overrides.get(number, _NO_OVERRIDE).reason, general.reason]))
    if task.deadlines and not known_time and best.overridden_points is None:
        result.doubts[
            "Canvas says late but not when, so these count as just past the deadline" if time else NO_TIME
        ] = ""
    remarks = {
        f"attempt {number} of {own} counts": entry.own and own > 1,
        "the team's solution counts": not entry.own,
        "late": _is_late(time, deadlines),
        "extended deadline": extended,
        "set by the instructor": reason,
    }
    return dataclasses.replace(
        result,
        points=best.total - best.bonus_points,
        bonus=best.bonus_points,
        submitted_at=course.calendar.shown(time) if time and known_time else "",
        remarks=[text for text, applies in remarks.items() if applies],
        reason=reason,
    )


def _shown(entries: Sequence[Entry]) -> Attempt | None:
    ranked = sorted(entries, key=lambda entry: (entry.own, entry.attempt.latest))
    return ranked[-1].attempt if ranked else None


def _moved(deadlines: Deadlines, first: datetime, course: Course) -> Deadlines:
    """The second deadline moves by as much as the first, on the course's clocks."""
    zone = course.calendar.zone
    shift = first.astimezone(zone) - deadlines.first.astimezone(zone)
    second = deadlines.second and course.calendar.instant(deadlines.second.astimezone(zone) + shift)
    return dataclasses.replace(deadlines, first=first, second=second)


def _time_of(entry: Entry, task: Task, course: Course) -> datetime | None:
    sender = entry.attempt.sender
    if time := entry.time or sender.submitted_at:
        return course.calendar.instant(time)
    return task.deadlines.first if sender.late and task.deadlines else None


def _is_late(time: datetime | None, deadlines: Deadlines | None) -> bool:
    return bool(deadlines and time and time >= deadlines.first)


def _scored(
    number: int,
    entry: Entry,
    time: datetime | None,
    task: Task,
    deadlines: Deadlines | None,
    override: Override,
    general: Override,
) -> scoring.Attempt:
    assert entry.attempt.grading
    score, threshold = entry.attempt.report.score, entry.attempt.grading.threshold
    maximum = deadlines.maximum_at(time) if deadlines and time else task.points
    in_time = not _is_late(time, deadlines)
    return scoring.Attempt(
        id=number if entry.own else -number,  # of equal ones, their own counts
        points=None if score is None else points_for(score, maximum, threshold),
        overridden_points=general.points if override.points is None else override.points,
        bonus_points=points_for(score or 0, task.bonus_points * in_time, threshold) + override.bonus + general.bonus,
        accepted=override.accepted,
    )
