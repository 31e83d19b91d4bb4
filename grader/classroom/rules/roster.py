"""Who is in the course, and which of them a platform's id or a typed name means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.downloads.layouts import Sender, tidy
from grader.classroom.sheets.tables import Row, read_table
from grader.text import folded

_ID_COLUMNS = {
    "id": ["id", "student id", "student number", "student no", "id number", "sid", "user id", "number"],
    "sis": ["sis user id"],
    "login": ["login", "username", "sis login id"],
    "email": ["email", "email address", "mail"],
    "recodex": ["recodex id", "recodex", "uuid"],
    "github": ["github", "github login", "github username"],
    "canvas": ["canvas id", "canvas"],
}
# How the roster and every other sheet say who a row is about.
PERSON_COLUMNS = _ID_COLUMNS | {"student": ["student"], "name": ["name", "full name", "student name"]}
_NAME_COLUMNS = {"first": ["first name", "given name"], "last": ["last name", "surname", "family name"]}


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    ids: dict[str, str] = field(default_factory=dict, compare=False)  # by the keys of `_ID_COLUMNS`
    listed: bool = True  # on the instructor's roster

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})" if self.name else self.id


class Roster:
    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students: list[Student] = []
        self._by_id: dict[str, set[Student]] = defaultdict(set)
        self._by_number: dict[str, set[Student]] = defaultdict(set)
        self._by_name: dict[str, set[Student]] = defaultdict(set)
        for student in students:
            self.add(student)

    def add(self, student: Student) -> None:
        self.students.append(student)
        for text in {student.id, *student.ids.values()}:
            self._by_id[text.casefold()].add(student)
            if text.isdecimal():
                self._by_number[text.lstrip("0")].add(student)
        for spelling in _spellings(student.name):
            self._by_name[spelling].add(student)

    def with_id(self, text: str) -> set[Student]:
        """Spreadsheets drop leading zeros, so 7 finds 007 where there is no 7."""
        found = self._by_id.get(text.casefold()) or self._by_number.get(text.lstrip("0"), set())
        # In Canvas's export the own id is Canvas's, and must not win over another student's number.
        return {student for student in found if student.id == text != student.ids.get("canvas")} or found

    def with_name(self, text: str) -> set[Student]:
        return self._by_name.get("".join(_words(text)), set())

    def by_platform_id(self, sender: Sender) -> set[Student]:
        """Moodle's number is no user's id, and Canvas's may be somebody else's student number."""
        if sender.platform == "canvas":
            candidates = self._by_id.get(sender.student, set())
            certain = {student for student in candidates if student.ids.get("canvas") == sender.student}
            return certain or candidates & self.with_name(sender.name)
        own = [] if sender.platform == "moodle" else [sender.student]
        return next((found for found in map(self.with_id, [*own, *sender.aliases]) if len(found) == 1), set())

    def by_name(self, sender: Sender) -> set[Student]:
        """Not those who are known to have another id on that platform, or to whom a platform gave another address."""
        named = self.with_name(sender.name or sender.student)
        return {
            student
            for student in named
            if sender.platform not in student.ids and not (sender.aliases and "alias" in student.ids)
        }


def read_roster(path: Path) -> list[Student]:
    students: dict[str, tuple[Student, Row]] = {}
    for row in read_table(path, PERSON_COLUMNS | _NAME_COLUMNS, [["name", *PERSON_COLUMNS]]):
        if row["student"].lower() == "points possible":  # in Canvas's export
            continue
        student = _student(row)
        if (first := students.setdefault(student.id, (student, row))[1]).cells != row.cells:
            raise row.error(f"{student.id} is also in {first.place}, with other details.")
    return [student for student, _ in students.values()]


def _student(row: Row) -> Student:
    ids = {column: tidy(row[column]) for column in _ID_COLUMNS if row[column]}
    # Canvas's export has its own id under ID.
    if "sis" in row.cells and "id" in ids:
        ids.setdefault("canvas", ids["id"])
    name = row["name"] or f"{row['first']} {row['last']}".strip()
    if row["student"] and (name or "id" not in row.cells and "sis" not in row.cells):
        ids = {"id": tidy(row["student"])} | ids
    else:
        name = name or row["student"]
    own_id = next(iter(ids.values()), "") if row.cells.keys() & _ID_COLUMNS.keys() or ids else tidy(name)
    if not own_id:
        raise row.error("the student's id is missing.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", own_id, re.IGNORECASE):
        raise row.error(f"the spreadsheet has rounded the id to {own_id}. Format that column as text.")
    return Student(own_id, tidy(name), ids)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(name))


def _spellings(name: str) -> set[str]:
    """`Jan Novák` is `novakjan` to Canvas and `novak-jan` to ReCodEx."""
    words = _words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}
