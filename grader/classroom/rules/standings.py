"""What one person has for one assignment: the attempt that counts, or why the grade is withheld."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.assignment.points import Points
from grader.classroom.attention import Kind, Notice
from grader.classroom.people.person import Person
from grader.classroom.rules.reckoning import Entry, Reckoning, Terms, best_of, reckon
from grader.report import Report

WITHHELD = "withheld"
STATUSES = {  # the codes of the sheets, and the words for them on pages and in the terminal
    "passed": "Passed",
    "partial": "Partly passed",
    "failed": "Failed",
    "init_failed": "Did not load",
    "ambiguous": "Withheld",
    "grader_error": "Grader failed",
    "by_hand": "Graded by hand",
    "missing": "Not handed in",
}


@dataclass
class Standing:
    person: Person
    terms: Terms
    reckonings: list[Reckoning]  # one for every attempt, by number
    counted: Reckoning | None = None
    withheld: Notice | None = None
    notices: list[Notice] = field(default_factory=list)  # all that concern it, `withheld` too

    @property
    def assignment(self) -> str:
        return self.terms.task.name

    @property
    def max_points(self) -> int:
        return self.terms.task.points

    @property
    def points(self) -> Points | None:
        """Regular ones. None if the grade is withheld, or if there is neither an attempt nor an override."""
        if self.counted:
            return self.counted.points
        override = self.terms.general_override
        if self.withheld or (override.points is None and not override.bonus):
            return None
        return override.points or 0

    @property
    def bonus(self) -> Points:
        if self.counted:
            return self.counted.bonus
        return 0 if self.withheld else self.terms.general_override.bonus

    @property
    def total(self) -> Points | None:
        return None if self.points is None else self.points + self.bonus

    @property
    def grade(self) -> str:
        """As every output shows it, such as `3 +1 / 4`. Empty if there is nothing to grade."""
        if self.points is None:
            return WITHHELD if self.withheld else ""
        return f"{self.points}{f' {self.bonus:+}' if self.bonus else ''} / {self.max_points}"

    @property
    def shown(self) -> Reckoning | None:
        """The attempt that their feedback is on: their own latest, or else their team's."""
        return max(self.reckonings, key=lambda each: (each.own, each.latest, each.number), default=None)

    @property
    def report(self) -> Report | None:
        return shown.attempt.report if (shown := self.shown) else None

    @property
    def awaits_regrade(self) -> bool:
        return self.withheld is not None and self.withheld.kind is Kind.OUT_OF_DATE

    @property
    def status(self) -> str:
        if self.withheld:
            return "grader_error" if self.withheld.kind is Kind.GRADER_FAILED else "ambiguous"
        if report := self.report:
            return report.status
        return "missing" if self.points is None else "by_hand"

    @property
    def reason(self) -> str:
        """The instructor's, for an override. Students do not see it."""
        return (self.counted.override if self.counted else self.terms.general_override).reason

    @property
    def remarks(self) -> list[str]:
        """What the rules did, in words that name nobody."""
        if not (counted := self.counted):
            return []
        own = [each.number for each in self.reckonings if each.own]
        remarks = {
            f"attempt {counted.number} of {max(own, default=0)} counts": counted.own and len(own) > 1,
            "the team's solution counts": not counted.own,
            "late": counted.late,
            "late, says Canvas": counted.time_source == "late mark" and not counted.late,
            "extended deadline": self.terms.extended_to,
            "set by the instructor": counted.override.reason,
        }
        return [text for text, applies in remarks.items() if applies]

    def notice(self, kind: Kind, cause: str = "") -> Notice:
        self.notices.append(Notice(kind, cause, self.person, self.assignment))
        return self.notices[-1]

    def withhold(self, kind: Kind, cause: str = "") -> None:
        """The instructor's points for the assignment settle any doubt."""
        if self.terms.general_override.points is None and not self.withheld:
            self.counted, self.withheld = None, self.notice(kind, cause)


def make_standing(person: Person, entries: Sequence[Entry], terms: Terms, best_counts: bool) -> Standing:
    """Unless `best_counts`, the latest one counts."""
    reckonings = [
        reckon(entry, entry.sender is person, terms) for entry in sorted(entries, key=lambda each: each.number)
    ]
    standing = Standing(person, terms, reckonings)
    for number in terms.overrides:
        if number and all(each.number != number for each in entries):
            standing.notice(Kind.OVERRIDE_UNUSED, f"attempt {number}")
    if not (shown := standing.shown):
        return standing
    candidates = reckonings if best_counts else [shown]
    standing.counted = best = best_of(candidates)
    if blocking := _blocking(candidates, best, shown):
        _withhold_for(blocking, standing)
    return standing


def note_what_counts(standing: Standing) -> None:
    """Call it once it is certain that the grade is not withheld."""
    counted = standing.counted
    if not counted or counted.override.points is not None:
        return
    if not counted.override.reason:
        _note_a_likely_slip(counted.attempt.report, standing)
    if standing.terms.deadlines and counted.time is None:
        no_time = Kind.NO_TIME_FROM_MOODLE if counted.attempt.sender.platform == "moodle" else Kind.NO_TIME
        standing.notice(Kind.LATE_ON_CANVAS if counted.late else no_time)


def _note_a_likely_slip(report: Report, standing: Standing) -> None:
    """Such a result says little of the student's work: the file, a name in it or the assignment may be a wrong one."""
    ran = [result for result in report.test_results if result.verdict != "skipped"]
    if report.init_failed:
        standing.notice(Kind.NOT_LOADED, report.initiation_outputs.strip().rpartition("\n")[2])
    elif any(result.diagnosis_name == "template" for result in ran):
        standing.notice(Kind.TEMPLATE, report.graded_file or "")
    elif ran and all(result.verdict == "crashed" for result in ran):
        standing.notice(Kind.ALL_CRASHED, ran[0].diagnosis or " ".join(ran[0].message.split()))


def _blocking(reckonings: list[Reckoning], best: Reckoning | None, shown: Reckoning) -> Reckoning | None:
    """An attempt without points that may be the one to count."""
    unknown = [each for each in reckonings if each.points is None]
    if best is None:
        return shown
    if accepted := [each for each in unknown if each.override.accepted]:
        return accepted[0]
    if best.override.accepted or best.override.points is not None:
        return None
    unknown = [each for each in unknown if not _loses_at_any_time(each, best)]
    # Without times, an older download that is graded again must not undo the mending of its files.
    is_newest = shown.time is not None or not any(each.own and each.number > shown.number for each in reckonings)
    if shown in unknown and shown.own and is_newest:
        return shown
    for each in unknown:
        # Later files take the place of unclear ones, but only where as many points were on offer.
        replaced = each.obstacle is Kind.NOT_GRADABLE and each.own and each.on_offer <= best.on_offer
        if each.obstacle is not Kind.DRAFT and not replaced and each.on_offer > (best.points or 0):
            return each
    return None


def _loses_at_any_time(reckoning: Reckoning, best: Reckoning) -> bool:
    only_lacks_a_time = reckoning.obstacle in (Kind.TIME_UNCLEAR, Kind.TIME_UNREAD)
    return only_lacks_a_time and (reckoning.at_most or 0) <= (best.points or 0) + best.bonus


def _withhold_for(blocking: Reckoning, standing: Standing) -> None:
    assert blocking.obstacle
    if blocking.obstacle is Kind.OUT_OF_DATE:  # one notice serves the whole class
        assert standing.terms.out_of_date
        standing.counted, standing.withheld = None, standing.terms.out_of_date
        standing.notices.append(standing.withheld)
        return
    kind, cause = blocking.obstacle, blocking.attempt.report.why_withheld.strip()
    if kind is Kind.GRADER_FAILED:
        failed = next(each for each in blocking.attempt.report.test_results if each.verdict == "grader_error")
        cause = failed.message.strip().rpartition("\n")[2]  # the end of a traceback
    elif kind is Kind.TIME_UNCLEAR:
        doubt = "the student has an extension" if standing.terms.extended_to else "the points depend on how late"
        cause = f"Canvas says late, and {doubt}."
    elif kind is Kind.NOT_GRADABLE and blocking is not standing.shown:
        kind = Kind.EARLIER_NOT_GRADED
    which = f"attempt {blocking.number}" if len(standing.reckonings) > 1 else ""
    standing.withhold(kind, ": ".join(filter(None, [which, " ".join(cause.split())])))
