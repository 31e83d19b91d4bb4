"""How time, deadline, extension and override turned the tests' score into a grade, step by step."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from grader.classroom.pages.words import TIME_SOURCES, deadline, duration, name_of
from grader.classroom.rules.course import Course
from grader.classroom.rules.decisions import Override
from grader.classroom.rules.reckoning import Reckoning, Terms
from grader.classroom.rules.standings import Standing
from grader.reports import wording


class Step(NamedTuple):
    label: str
    value: str
    note: str = ""


def steps_of(standing: Standing, course: Course) -> list[Step]:
    """These are read off the standing, and nothing is computed again, so they cannot disagree with the grade."""
    terms, reckoning = standing.terms, standing.counted or standing.shown
    if reckoning is None:
        steps = [*_deadlines(terms), *_override(terms.general_override)]
    else:
        steps = [*_which_attempt(standing, reckoning, course), *_tests(reckoning, terms), *_deadlines(terms)]
        steps += [*_earned(reckoning, terms), *_override(reckoning.override)]
    return [*steps, Step("Grade", standing.grade or "none", "" if standing.grade else "nothing was handed in")]


def handed_in(reckoning: Reckoning, terms: Terms) -> str:
    if reckoning.time:
        return terms.calendar.shown(reckoning.time)
    return "late" if reckoning.time_source == "late mark" else "unknown"


def _tests(reckoning: Reckoning, terms: Terms) -> Iterator[Step]:
    report = reckoning.attempt.report
    if report.score is None:
        yield Step("Tests", "no score", "they could not decide")
    else:
        yield Step("Tests", wording.percent(report.score), f"{wording.points(report)} test points")
    if reckoning.time or reckoning.time_source == "late mark" or terms.deadlines:
        yield Step("Handed in", handed_in(reckoning, terms), TIME_SOURCES[reckoning.time_source])


def _which_attempt(standing: Standing, reckoning: Reckoning, course: Course) -> Iterator[Step]:
    if len(standing.reckonings) == 1 and reckoning.own:
        return
    if standing.withheld:
        why = "the latest"
    elif reckoning.override.accepted:
        why = "accepted in the overrides sheet"
    else:
        why = "it has the most points" if course.path else "without a course file, the latest counts"
    if not reckoning.own:
        why += f"; handed in for the team by {name_of(reckoning.sender)}"
    yield Step("Attempt", f"{reckoning.number} of {standing.reckonings[-1].number}", why)


def _deadlines(terms: Terms) -> Iterator[Step]:
    usual, own, calendar = terms.task.deadlines, terms.deadlines, terms.calendar
    if not usual or not own:
        return
    yield Step("Deadline", deadline(usual.first, calendar), f"{calendar.zone} time")
    if terms.extended_to:
        yield Step("Extended to", deadline(own.first, calendar))
    if own.second:
        how = "the offer slides down to" if own.interpolate else "until then, the offer is"
        yield Step("Second deadline", deadline(own.second, calendar), f"{how} {own.late_points}")


def _earned(reckoning: Reckoning, terms: Terms) -> Iterator[Step]:
    grading, task = reckoning.attempt.grading, terms.task
    if reckoning.earned is None or grading is None:
        return
    if terms.deadlines:
        yield Step("On offer", f"{reckoning.on_offer} of {task.points}", _lateness(reckoning, terms.deadlines.first))
    how = f"{wording.percent(grading.report.score)} of {reckoning.on_offer}, rounded down"
    if grading.threshold:
        how += f"; a score under {grading.threshold:g}% earns nothing"
    yield Step("Earned", str(reckoning.earned), how)
    if task.bonus_points:
        how = "late work earns none" if reckoning.late else f"of {task.bonus_points} on offer"
        yield Step("Bonus earned", f"{reckoning.earned_bonus:+}", how)


def _lateness(reckoning: Reckoning, due: datetime) -> str:
    if reckoning.time is None:
        return "counted as just past the deadline" if reckoning.late else "counted as on time"
    return f"late by {duration(reckoning.time - due)}" if reckoning.late else "on time"


def _override(override: Override) -> Iterator[Step]:
    changes = []
    if override.points is not None:
        changes.append(f"set to {override.points}")
    if override.bonus:
        changes.append(f"{override.bonus:+} bonus")
    if override.accepted:
        changes.append("accepted")
    if override.reason:
        yield Step("Override", ", ".join(changes) or "no change", override.reason)
