"""Moodle's offline grading worksheet, which says who each participant is, and when and how they handed in."""

import functools
import html
import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from dateutil import parser
from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.downloads.layouts import Sender, tidy
from grader.classroom.people.person import is_placeholder, words_of
from grader.classroom.sheets.grids import readings
from grader.classroom.sheets.tables import MAX_ROWS_ABOVE_HEADINGS, heading_key, refuse_broken_quotes
from grader.errors import CannotGrade

_SUBMITTED = "Last modified (submission)"
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_MAXIMUM = re.compile(r"\d+([.,]\d+)?")
_ANY_TIME = re.compile(r"-|.*\d{4}.{0,24}\d[:.h]\d\d.{0,8}")  # in any language; Moodle writes "-" for none
_EXTENSION = re.compile(r"extension granted until:?\s*(.*?\d:\d\d(?:\s*[AP]M)?|.*)", re.IGNORECASE)
_LOST_IN_FOLDER_NAMES = re.compile(r"""[&<>"`|':\\/]""")

Cells = list[list[str]]


class Participant(Struct, frozen=True, omit_defaults=True):
    number: str
    cells: list[str]
    name: str = ""
    aliases: tuple[str, ...] = ()  # the ID number and the address
    groups: tuple[str, ...] = ()  # the group; in a translated worksheet, each cell that may be it
    submitted_at: datetime | None = None  # without a zone, like the extension
    draft: bool = False
    extended_to: datetime | None = None
    grade: str = ""
    maximum: str = ""
    locked: bool = False


class Worksheet(Struct, frozen=True, dict=True):
    """Only the columns that Moodle does not take back, and the grade. The store keeps it, so it is in its format."""

    headings: list[str]
    participants: list[Participant]
    grade_position: int
    translated: bool = False

    def participants_behind(self, folder: Sender) -> list[Participant]:
        """The members of a group, or one participant. A group's number may equal anybody's, so a name has to fit."""
        if groups := self._groups.get(_squeezed(folder.name)):
            exact = [name for name in groups if _as_folder(name) == _as_folder(folder.name)]
            names = exact or list(groups)
            return groups[names[0]] if len(names) == 1 else []
        participant = self._numbered.get(folder.student)
        return [participant] if participant and _is_named(participant, folder.name) else []

    def name_of(self, number: str) -> str:
        return self._numbered[number].name

    def timed(self, folder: Sender) -> Sender:
        """With the time and the status that the worksheet gives it."""
        members = self.participants_behind(folder) if folder.platform == "moodle" else []
        if not members:
            return folder
        time = max((member.submitted_at for member in members if member.submitted_at), default=None)
        unread = time is None and any(map(self._has_a_time, members))
        return replace(folder, submitted_at=time, time_unread=unread, draft=all(member.draft for member in members))

    def after(self, earlier: "Worksheet | None") -> "Worksheet":
        """Moodle's filters may leave participants out. They stay known, but only this one's rows are filled in."""
        if earlier is None:
            return self
        absent = [each for each in earlier.participants if each.number not in self._numbered]
        if earlier.headings != self.headings:
            absent = [replace(each, cells=[]) for each in absent]
        present = self.participants
        if self.translated or earlier._is_newer_than(self):  # it knows of extensions that this one does not show
            granted = {each.number: each.extended_to for each in earlier.participants}
            present = [replace(each, extended_to=granted.get(each.number) or each.extended_to) for each in present]
        return Worksheet(self.headings, present + absent, self.grade_position, self.translated)

    def renumbers(self, earlier: "Worksheet") -> bool:
        """Whether it has the same people under other numbers, as the worksheet of another assignment would."""
        mine, theirs = (
            {alias for each in sheet.participants for alias in each.aliases if not is_placeholder(alias)}
            for sheet in (self, earlier)
        )
        return self._numbered.keys().isdisjoint(earlier._numbered) and not mine.isdisjoint(theirs)

    def _has_a_time(self, participant: Participant) -> bool:
        """Whether it can be read or not. In a translation, any column after the grade's maximum may hold it."""
        if self.translated:
            cells = participant.cells[self.grade_position + 2 :]
        else:
            columns = zip(self.headings, participant.cells, strict=False)
            cells = [cell for heading, cell in columns if heading_key(heading) == heading_key(_SUBMITTED)]
        return any(re.search(r"\d", cell) for cell in cells)

    def _is_newer_than(self, other: "Worksheet") -> bool:
        mine, theirs = (
            max((each.submitted_at for each in sheet.participants if each.submitted_at), default=datetime.min)
            for sheet in (self, other)
        )
        return mine > theirs

    @functools.cached_property
    def _numbered(self) -> dict[str, Participant]:
        return {participant.number: participant for participant in self.participants}

    @functools.cached_property
    def _groups(self) -> dict[str, dict[str, list[Participant]]]:
        """By their letters and digits, and then by their full names."""
        found: dict[str, dict[str, list[Participant]]] = defaultdict(dict)
        for participant in self.participants:
            for group in participant.groups:
                for key in {_squeezed(group), _squeezed(html.unescape(group))}:
                    found[key].setdefault(group, []).append(participant)
        return found


def _squeezed(name: str) -> str:
    return "".join(words_of(name))


def _as_folder(group: str) -> str:
    return " ".join(_LOST_IN_FOLDER_NAMES.sub("", group.replace("_", " ")).split())


def _is_named(participant: Participant, folder_name: str) -> bool:
    """Some sites put a group or a login before the name. Under blind marking, the name is the identifier's word."""
    own, given = set(words_of(participant.name)), set(words_of(folder_name))
    if own and given and (own <= given or given <= own or _squeezed(participant.name) == _squeezed(folder_name)):
        return True
    blind = _squeezed(folder_name) + participant.number
    return any(_squeezed(cell) == blind for cell in participant.cells) or not (own or participant.groups)


def read_worksheet(path: Path) -> Worksheet:
    for grid in readings(path):
        places = [place for place, row in enumerate(grid.rows) if any(row)]
        for start, place in enumerate(places[:MAX_ROWS_ABOVE_HEADINGS]):
            headings = grid.rows[place]
            rows = [grid.rows[each] for each in places[start + 1 :] if grid.rows[each] != headings]
            rows = [row + [""] * (len(headings) - len(row)) for row in rows]
            if positions := _positions(headings, rows):
                refuse_broken_quotes(path, grid, place)
                return _worksheet(path, headings, rows, positions)
            if "identifier" in map(heading_key, headings):
                break  # no row below it can be a translation's headings
    raise CannotGrade(
        f"{path} is not a Moodle grading worksheet: it needs 'Identifier' and 'Grade' columns, and a participant in "
        "every row."
    )


def _positions(headings: list[str], rows: Cells) -> dict[str, int]:
    """By `heading_key` of the English heading. Empty if this is no worksheet."""
    positions = {heading_key(heading): position for position, heading in enumerate(headings)}
    if not rows:
        return {}
    if "identifier" not in positions:
        is_heading_row = all(headings[:3]) and not _PARTICIPANT.fullmatch(headings[0])
        positions = _translated_positions(len(headings), rows) if is_heading_row else {}
    if not {"identifier", "grade"} <= positions.keys():
        return {}
    return positions if all(_PARTICIPANT.fullmatch(row[positions["identifier"]]) for row in rows) else {}


def _translated_positions(width: int, rows: Cells) -> dict[str, int]:
    """In any language, the grade comes just before the maximum, which is the same in every row."""
    constant = [at for at in range(2, width) if len({row[at] for row in rows}) == 1 and _MAXIMUM.fullmatch(rows[0][at])]
    constant = [at for at in constant if not rows[0][at].isdecimal()] or constant
    if not constant:
        return {}
    positions = {"identifier": 0, "grade": constant[-1] - 1, "maximumgrade": constant[-1]}
    # Under blind marking the second column is the status, which repeats.
    has_names = positions["grade"] > 2 and 2 * len({row[1] for row in rows}) > len(rows)
    return positions | ({"fullname": 1} if has_names else {})


def _worksheet(path: Path, headings: list[str], rows: Cells, positions: dict[str, int]) -> Worksheet:
    translated = heading_key(headings[positions["identifier"]]) != "identifier"
    kept = _kept_columns(headings, rows, positions)
    participants: dict[str, Participant] = {}
    for row in rows:
        if any(row[len(headings) :]):
            raise CannotGrade(f"{path}: the row of {tidy(row[0])} has more cells than headings. Download it again.")
        try:
            participant = _participant(row, positions, kept, translated)
        except ValueError as error:
            raise CannotGrade(f"{path}: {tidy(row[positions['identifier']])}: {error}") from error
        if participants.setdefault(participant.number, participant) != participant:
            raise CannotGrade(f"{path} has two rows for participant {participant.number}. Download it again.")
    grade_position = kept.index(positions["grade"])
    return Worksheet([headings[at] for at in kept], list(participants.values()), grade_position, translated)


def _kept_columns(headings: list[str], rows: Cells, positions: dict[str, int]) -> list[int]:
    """An upload replaces the feedback too, so those columns are left out. They follow the time of the last grade."""
    times = [at for at in range(len(headings)) if all(_ANY_TIME.fullmatch(row[at]) for row in rows)]
    known = [at for name, at in positions.items() if name and not name.startswith("feedback")]
    last = positions.get("lastmodifiedgrade", max(times + known))
    last = max(last, positions["identifier"], positions["grade"])
    return [at for at in range(last + 1) if not heading_key(headings[at]).startswith("feedback")]


def _participant(row: list[str], positions: dict[str, int], kept: list[int], translated: bool) -> Participant:
    def cell(heading: str) -> str:
        position = positions.get(heading_key(heading))
        return "" if position is None else row[position]

    about = row[: positions["grade"]]
    addresses = [cell("Email address")] if "emailaddress" in positions else [text for text in about if "@" in text]
    groups = about[2:] if translated else [cell("Group")]
    extension = _EXTENSION.search(cell("Status"))
    extended_to = extension and _time(extension[1])
    if extension and not extended_to:
        raise ValueError(f"the extension's date, '{tidy(extension[1])}', cannot be read.")
    return Participant(
        number=re.sub(r"\D", "", cell("Identifier")),
        cells=[row[at] for at in kept],
        name=tidy(cell("Full name")),
        aliases=tuple(tidy(text) for text in (cell("ID number"), *addresses[:1]) if text),
        groups=tuple(tidy(group) for group in groups if _squeezed(group)),
        submitted_at=_time(cell(_SUBMITTED)),
        draft=cell("Status").lower().startswith("draft"),
        extended_to=extended_to,
        grade="" if cell("Grade") == "-" else cell("Grade"),
        maximum=cell("Maximum grade"),
        locked=cell("Grade can be changed").lower() == "no",
    )


def _time(text: str) -> datetime | None:
    """Moodle writes it out in words, in the user's zone. Any other form could have the day or the month first."""
    try:
        time = parser.parse(text, ignoretz=True) if re.search(r"^\d{4}-|[A-Za-z]{3}.*\d{4}", text) else None
    except (ValueError, ArithmeticError):
        return None
    return time if time and 1990 <= time.year < 2200 else None
