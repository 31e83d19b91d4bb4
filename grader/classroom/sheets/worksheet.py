"""Moodle's offline grading worksheet, which says who each participant is and when they handed in."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dateutil import parser
from msgspec import structs

from grader.classroom.downloads.layouts import HandIn, Sender, tidy
from grader.classroom.sheets.grids import Grid, readings
from grader.classroom.sheets.tables import MAX_ROWS_ABOVE_HEADINGS, heading_key
from grader.errors import CannotGrade

_PARTICIPANT = re.compile(r"\D+(\d+)")
_MAXIMUM = re.compile(r"\d+[.,]\d+")


@dataclass(frozen=True)
class Participant:
    number: str
    cells: list[str]


@dataclass(frozen=True)
class Worksheet:
    headings: list[str]
    participants: list[Participant]
    positions: dict[str, int]  # by `heading_key` of the English heading

    def cell(self, participant: Participant, heading: str) -> str:
        position = self.positions.get(heading_key(heading))
        return "" if position is None else participant.cells[position]

    def completed(self, hand_ins: list[HandIn]) -> list[HandIn]:
        """With addresses and times added, and a team's submission given to each member."""
        numbered = {each.number: [each] for each in self.participants}
        groups = defaultdict(list)
        for each in self.participants:
            groups[self.cell(each, "Group")].append(each)
        completed, matched = [], False
        for hand_in in hand_ins:
            sender = hand_in.sender
            # A team's folder bears the group's number, which may equal some participant's.
            members = groups.get(sender.name) or numbered.get(sender.student, []) if sender.platform == "moodle" else []
            matched |= bool(members)
            completed += [self._as_sent_by(member, members, hand_in) for member in members] or [hand_in]
        if not matched:
            raise CannotGrade("No participant of the worksheet is in this download. Are both of the same assignment?")
        return completed

    def sender(self, participant: Participant) -> Sender:
        addresses = [cell for cell in participant.cells[: self.positions["grade"]] if re.fullmatch(r"\S+@\S+", cell)]
        return Sender(
            student=participant.number,
            name=tidy(self.cell(participant, "Full name")),
            platform="moodle",
            aliases=tuple(map(tidy, filter(None, [self.cell(participant, "ID number"), *addresses]))),
            submitted_at=_time(self.cell(participant, "Last modified (submission)")),
        )

    def _as_sent_by(self, member: Participant, members: list[Participant], hand_in: HandIn) -> HandIn:
        sender, team = self.sender(member), tuple(each.number for each in members) if len(members) > 1 else ()
        return HandIn(structs.replace(sender, name=sender.name or hand_in.sender.name, team=team), hand_in.files)


def read_worksheet(path: Path) -> Worksheet:
    for grid in readings(path):
        filled = [row for row in grid if any(row)]
        for start in range(min(len(filled), MAX_ROWS_ABOVE_HEADINGS)):
            if worksheet := _worksheet(filled[start], filled[start + 1 :]):
                return worksheet
    raise CannotGrade(
        f"{path} is not a Moodle grading worksheet: it needs 'Identifier' and 'Grade' columns, and a participant in "
        "every row."
    )


def _worksheet(headings: list[str], rows: Grid) -> Worksheet | None:
    rows = [row + [""] * (len(headings) - len(row)) for row in rows]
    positions = {heading_key(heading): position for position, heading in enumerate(headings)}
    if "identifier" not in positions:
        positions = _translated_positions(len(headings), rows)
    if not rows or not {"identifier", "grade"} <= positions.keys():
        return None
    matches = [_PARTICIPANT.fullmatch(row[positions["identifier"]]) for row in rows]
    participants = [Participant(found[1], row) for found, row in zip(matches, rows, strict=True) if found]
    return Worksheet(headings, participants, positions) if len(participants) == len(rows) else None


def _translated_positions(width: int, rows: Grid) -> dict[str, int]:
    """In any language, the grade comes just before the maximum, which is the same in every row."""
    constant = [at for at in range(2, width) if len({row[at] for row in rows}) == 1 and _MAXIMUM.fullmatch(rows[0][at])]
    return {"identifier": 0, "grade": constant[-1] - 1, "maximumgrade": constant[-1]} if constant else {}


def _time(text: str) -> datetime | None:
    """Moodle writes it out in words, in the user's zone. Any other form could have the day or the month first."""
    try:
        return parser.parse(text, ignoretz=True) if re.search(r"^\d{4}-|[A-Za-z]{3}.*\d{4}", text) else None
    except (ValueError, ArithmeticError):
        return None
