"""Whose grade differs from what the outputs last gave, in the course's points, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.classroom.rules.course import Course
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.memory import PublishedGrade
from grader.classroom.store.regrading import what_changed

_NO_GRADE = "nothing"


@dataclass(frozen=True)
class Move:
    assignment: str
    person: str  # the id; they may have no row any more
    name: str
    before: str  # as `Standing.grade` gives it
    after: str
    reasons: list[str]
    reassigned: bool = False  # the work is still there, but counts under another id

    @property
    def line(self) -> str:
        who = f"{self.person} ({self.name})" if self.name else self.person
        change = f"{self.before or _NO_GRADE} → {self.after or _NO_GRADE}"
        return f"{who}, {self.assignment}: {change}: {'; '.join(self.reasons)}"


def published_grades(book: Gradebook, earlier: Sequence[PublishedGrade] = ()) -> list[PublishedGrade]:
    """A grade that awaits a regrade stays the `earlier` one here, so that the regrade can tell whether it moved."""
    last = {(each.assignment, each.person): each for each in earlier}
    grades = []
    for standing in (each for each in book.standings if each.grade):
        kept = last.get((standing.assignment, standing.person.id)) if standing.awaits_regrade else None
        grades.append(kept or _published(standing, book))
    return grades


def find_moves(
    before: Sequence[PublishedGrade],
    after: Sequence[PublishedGrade],
    known: Sequence[Attempt],
    now: Sequence[Attempt],
    course: Course,
) -> list[Move]:
    """`known` are the attempts that `before` rested on. A student's first work is no move."""
    old, new = ({(each.assignment, each.person): each for each in grades} for grades in (before, after))
    old_attempts, new_attempts = ({each.key: each for each in attempts} for attempts in (known, now))
    listed = {task.name for task in course.tasks}
    moves = []
    for key in new | old:
        was, is_now = old.get(key), new.get(key)
        if was and is_now:
            if was.points == is_now.points:
                continue
            reasons = _reasons(was, is_now, old_attempts, new_attempts)
        elif was and course.path and was.assignment not in listed:
            reasons = ["the course file does not list this assignment"]
        elif was:
            reasons = [_why_gone(was, new_attempts)]
        elif is_now and is_now.attempt in old_attempts:
            reasons = ["earlier work now counts for this student"]
        elif is_now and is_now.attempt is None and before:
            reasons = ["the override changed" if "override" in is_now.rules else "the teams changed"]
        else:
            continue
        moves.append(
            Move(
                *key,
                (new.get(key) or old[key]).name,
                was.points if was else "",
                is_now.points if is_now else "",
                reasons,
                reassigned=bool(was and not is_now and was.attempt in new_attempts and was.assignment in listed),
            )
        )
    return moves


def _reasons(
    was: PublishedGrade,
    is_now: PublishedGrade,
    known: dict[tuple[str, str, str, str], Attempt],
    now: dict[tuple[str, str, str, str], Attempt],
) -> list[str]:
    reasons = []
    if was.attempt in known and is_now.attempt in now:
        reasons = what_changed(known[was.attempt], now[is_now.attempt])
        if was.attempt != is_now.attempt and is_now.attempt in known:
            reasons = ["another attempt counts", *(text for text in reasons if text != "the files changed")]
    rules = was.rules | is_now.rules
    reasons += [f"the {rule} changed" for rule in rules if was.rules.get(rule) != is_now.rules.get(rule)]
    return reasons or ["the attempts that count for them changed"]


def _why_gone(was: PublishedGrade, now: dict[tuple[str, str, str, str], Attempt]) -> str:
    if was.attempt is None:
        return "the override or the roster changed"
    return "the work no longer counts under this id" if was.attempt in now else "the work was withdrawn"


def _published(standing: Standing, book: Gradebook) -> PublishedGrade:
    reckoning, terms = standing.counted or standing.shown, standing.terms
    override, deadlines = reckoning.override if reckoning else terms.general_override, terms.task.deadlines
    on_offer = terms.task.points, terms.task.bonus_points
    is_as_tested = standing.report is not None and on_offer == (standing.report.max_points, 0)
    rules = {
        "course's points": book.course.path and not is_as_tested and on_offer,
        "deadline": deadlines and (deadlines.first, deadlines.second, deadlines.late_points, deadlines.interpolate),
        "extension": terms.extended_to,
        "time of handing in": reckoning and deadlines and (reckoning.time or reckoning.late),
        "status in Moodle": reckoning and reckoning.attempt.sender.draft,
        "override": override.reason and (override.points, override.bonus, override.accepted),
    }
    return PublishedGrade(
        assignment=standing.assignment,
        person=standing.person.id,
        name=standing.person.name,
        points=standing.grade,
        attempt=reckoning.attempt.key if reckoning else None,
        rules={rule: str(value) for rule, value in rules.items() if value},
    )
