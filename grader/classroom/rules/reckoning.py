"""How one attempt's test score becomes points: its time, the deadlines, the bonus and the instructor's word."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from grader.assignment.points import Deadlines, Points, points_for
from grader.classroom.attention import Kind, Notice
from grader.classroom.people.person import Person
from grader.classroom.rules.course import Task
from grader.classroom.rules.decisions import Override
from grader.classroom.sheets.values import Calendar
from grader.classroom.store.attempts import Attempt

_NO_OVERRIDE = Override(None, 0, False, "")


@dataclass(frozen=True)
class Entry:
    """An attempt that may count for a person."""

    number: int
    attempt: Attempt
    sender: Person  # a teammate, if it is not their own
    latest: bool  # among the sender's attempts
    given_time: datetime | None = None  # from the times sheet


@dataclass(frozen=True)
class Terms:
    """What the course and the instructor have set for one person in one assignment."""

    task: Task
    calendar: Calendar
    extended_to: datetime | None
    overrides: dict[int | None, Override]  # by the attempt's number, or under None for all
    out_of_date: Notice | None = None  # if the assignment has changed since its attempts were graded

    @property
    def deadlines(self) -> Deadlines | None:
        return self.task.deadlines_until(self.extended_to, self.calendar)

    @property
    def general_override(self) -> Override:
        return self.overrides.get(None, _NO_OVERRIDE)


@dataclass(frozen=True)
class Reckoning:
    number: int  # as the sheets name it
    attempt: Attempt
    sender: Person
    own: bool
    latest: bool
    time: datetime | None
    time_source: Literal["sheet", "platform", "late mark", "none"]
    late: bool
    on_offer: int  # regular points, at that time; if it is unclear, the most that there may have been
    earned: int | None  # from the tests; None if `obstacle` keeps them from being known
    earned_bonus: int
    at_most: Points | None  # the total, if nothing stood in the way; None without a score
    obstacle: Kind | None
    override: Override  # the attempt's own row and the general one, joined

    @property
    def points(self) -> Points | None:
        return self.earned if self.override.points is None else self.override.points

    @property
    def bonus(self) -> Points:
        return self.earned_bonus + self.override.bonus


def reckon(entry: Entry, own: bool, terms: Terms) -> Reckoning:
    attempt, deadlines, task = entry.attempt, terms.deadlines, terms.task
    assert attempt.grading
    override = _joined(terms.overrides.get(entry.number, _NO_OVERRIDE), terms.general_override)
    known_time = entry.given_time or attempt.sender.submitted_at
    time = terms.calendar.instant(known_time) if known_time else None
    marked_late = attempt.sender.late and time is None
    counted_time = deadlines.first + timedelta(seconds=1) if marked_late and deadlines else time
    late = bool(deadlines and counted_time and counted_time >= deadlines.first)
    on_offer = deadlines.maximum_at(counted_time) if deadlines and counted_time else task.points

    score, threshold = attempt.report.score, attempt.grading.threshold
    obstacle = None
    if deadlines and marked_late and terms.extended_to:
        on_offer = task.points  # Canvas may or may not know of the extension
    if score is None:
        obstacle = Kind.GRADER_FAILED if attempt.report.status == "grader_error" else Kind.NOT_GRADABLE
    elif attempt.sender.draft and not override.accepted:
        obstacle = Kind.DRAFT
    elif deadlines and time is None and attempt.sender.time_unread:
        obstacle = Kind.TIME_UNREAD
    elif deadlines and marked_late and (terms.extended_to or _lateness_matters(attempt, on_offer, deadlines)):
        obstacle = Kind.TIME_UNCLEAR
    elif terms.out_of_date:
        obstacle = Kind.OUT_OF_DATE
    earned, earned_bonus, at_most = None, 0, None
    if score is not None:
        regular, bonus = (points_for(score, maximum, threshold) for maximum in (on_offer, task.bonus_points))
        at_most = regular + (0 if late and not terms.extended_to else bonus) + override.bonus
        if obstacle is None:
            earned, earned_bonus = regular, 0 if late else bonus
    return Reckoning(
        number=entry.number,
        attempt=attempt,
        sender=entry.sender,
        own=own,
        latest=entry.latest,
        time=time,
        time_source="sheet" if entry.given_time else "platform" if time else "late mark" if marked_late else "none",
        late=late,
        on_offer=on_offer,
        earned=earned,
        earned_bonus=earned_bonus,
        at_most=at_most,
        obstacle=obstacle,
        override=override,
    )


def _lateness_matters(attempt: Attempt, on_offer: int, deadlines: Deadlines) -> bool:
    """Work that is marked late came after the deadline, when `on_offer` held, and before it was first graded."""
    assert attempt.grading
    least = min(deadlines.maximum_at(attempt.first_graded or attempt.grading.time), on_offer)
    score, threshold = attempt.report.score or 0, attempt.grading.threshold
    return points_for(score, least, threshold) != points_for(score, on_offer, threshold)


def best_of(reckonings: list[Reckoning]) -> Reckoning | None:
    """As in ReCodEx: an accepted attempt, or else the highest total. Of equal ones, their own and the newest."""
    with_points = (each for each in reckonings if each.points is not None)
    return max(
        with_points,
        key=lambda each: (each.override.accepted, (each.points or 0) + each.bonus, each.own, each.latest, each.number),
        default=None,
    )


def _joined(particular: Override, general: Override) -> Override:
    return Override(
        points=general.points if particular.points is None else particular.points,
        bonus=particular.bonus + general.bonus,
        accepted=particular.accepted,
        reason="; ".join(filter(None, [particular.reason, general.reason])),
    )
