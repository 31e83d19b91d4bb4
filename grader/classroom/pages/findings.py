"""Similar submissions, as the pages and the list of what needs attention give them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.classroom.attention import Kind, Notice
from grader.classroom.pages.rendering import likeness_path
from grader.classroom.pages.words import name_of
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.memory import Likeness, Lookalike
from grader.text import some_of


class Side(NamedTuple):
    """One submission in a finding."""

    standings: list[Standing]  # several for a group that handed in together
    attempt: Attempt
    shared_lines: dict[str, list[int]]

    @property
    def names(self) -> str:
        return " and ".join(name_of(standing.person) for standing in self.standings)


@dataclass(frozen=True)
class Finding:
    assignment: str
    path: str
    groups: list[list[Side]]  # as in `Likeness`
    share: float

    @cached_property
    def sides(self) -> list[Side]:
        return [side for group in self.groups for side in group]

    @property
    def compared(self) -> list[Side]:
        """Those whose code its page shows. Each of two groups has a page of its own for the rest."""
        return self.sides if len(self.groups) == 1 else [group[0] for group in self.groups]

    @cached_property
    def names(self) -> str:
        return some_of([side.names for side in self.sides])

    @cached_property
    def degree(self) -> str:
        """Never a bare 100%, which would read as the same file."""
        if len(self.groups) > 1:
            percent = math.floor(self.share * 100)
            return f"{'Over 99' if percent == 100 else percent}% alike in their uncommon code"
        if len({side.attempt.work.digest for side in self.sides}) == 1:
            return "Identical files"
        return "Alike once names, strings, comments and layout are ignored"

    @property
    def notice(self) -> Notice:
        labels = ", ".join(standing.person.label for side in self.sides for standing in side.standings)
        return Notice(Kind.SIMILAR, f"{self.degree}: {labels}", assignment=self.assignment)


def compared_work(book: Gradebook, assignment: str) -> dict[tuple[str, ...], Side]:
    """Everybody's own latest attempt, by its key."""
    sides: dict[tuple[str, ...], Side] = {}
    for standing in book.by_assignment.get(assignment, []):
        if (shown := standing.shown) and shown.own:
            sides.setdefault(shown.attempt.key, Side([], shown.attempt, {})).standings.append(standing)
    return sides


def findings_of(likenesses: Mapping[str, Sequence[Likeness]], book: Gradebook) -> list[Finding]:
    """A student who has handed in other files since the comparison is left out."""
    findings = []
    for assignment, found in likenesses.items():
        latest = compared_work(book, assignment)
        for likeness in found:
            groups = [_still_there(group, latest) for group in likeness.groups]
            if all(groups) and sum(map(len, groups)) > 1:
                findings.append(Finding(assignment, likeness_path(assignment, likeness), groups, likeness.share))
    return findings


def by_student(findings: Sequence[Finding]) -> dict[tuple[str, str], list[Finding]]:
    """By the assignment's name and the student's id."""
    found = defaultdict(list)
    for finding in findings:
        for side in finding.sides:
            for standing in side.standings:
                found[finding.assignment, standing.person.id].append(finding)
    return dict(found)


def _still_there(group: list[Lookalike], latest: Mapping[tuple[str, ...], Side]) -> list[Side]:
    return [latest[each.key]._replace(shared_lines=each.shared_lines) for each in group if each.key in latest]
