"""The roster, which may be Canvas's export of its gradebook, and whom a row of any other sheet is about."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.downloads.layouts import tidy
from grader.classroom.people.person import Directory, Person, is_placeholder, words_of
from grader.classroom.sheets.tables import Column, Row, read_table
from grader.errors import CannotGrade
from grader.text import suggestion

_ID_COLUMNS = {
    "id": Column(["id", "student id", "student number", "student no", "id number", "sid", "user id"], ["number"]),
    "sis": Column(["sis user id"]),
    "login": Column(["login", "username", "sis login id"], repeatable=True),
    "email": Column(["email", "email address", "mail"], repeatable=True),
    "recodex": Column(["recodex id", "recodex", "uuid"]),
    "github": Column(["github", "github login", "github username"]),
    "canvas": Column(["canvas id"], ["canvas"]),
}
_NAME_COLUMNS = {
    "name": Column(["name", "full name", "student name"], repeatable=True),
    "first": Column(["first name", "given name"]),
    "last": Column(["last name", "surname", "family name"]),
}
# How the roster and every other sheet say who a row is about.
PERSON_COLUMNS = _ID_COLUMNS | {"student": Column(["student"])} | _NAME_COLUMNS
_CANVAS_SCALE, _CANVAS_TEST_STUDENT = ["points", "possible"], ["student", "test"]


@dataclass
class Roster:
    people: list[Person] = field(default_factory=list)
    # What Canvas's export says is in its gradebook, by the columns' headings.
    canvas_grades: dict[Person, dict[str, str]] = field(default_factory=dict)
    canvas_maxima: dict[str, str] = field(default_factory=dict)


def read_roster(path: Path) -> Roster:
    columns = PERSON_COLUMNS | {"other": Column(["other ids", "other id", "aliases"])}
    rows = read_table(path, columns, [["name", *PERSON_COLUMNS]])
    from_canvas = any(_is_canvas_scale(row) or _has_canvas_columns(row) for row in rows)
    roster, first_rows = Roster(), dict[str, Row]()
    for row in rows:
        if _is_canvas_scale(row):
            roster.canvas_maxima = row.unread
        elif not (from_canvas and sorted(words_of(row["student"] or _name(row))) == _CANVAS_TEST_STUDENT):
            person = _person(row, from_canvas)
            if (first := first_rows.setdefault(person.id, row)) is row:
                roster.people.append(person)
                roster.canvas_grades[person] = row.unread if from_canvas else {}
            elif first.cells != row.cells:
                raise row.error(f"{person.id} is also in {first.place}, with other details.")
    if not roster.people:
        raise CannotGrade(f"{path} has no students below its headings.")
    return roster


def person_in(row: Row, directory: Directory, roster: Roster) -> Person | None:
    """All that the row says must fit one person. Without a roster it is None for somebody who is unknown so far."""
    typed = {column: row[column] for column in _ID_COLUMNS if _is_id(row, column)}
    name = _name(row)
    if student := row["student"]:  # it holds an id or a name
        if directory.with_id(student) or not (typed or directory.with_name(student)):
            typed["student"] = student
        elif not name or directory.with_name(student):
            name = student
    if not typed and not name:
        raise row.error("the student is missing.")
    found = {column: _holders(column, text, directory) for column, text in typed.items()}
    known = [people for people in found.values() if people] if typed else [directory.with_name(name)]
    text = next(iter(typed.values()), name)
    if not any(known):
        if not roster.people:
            return None
        choices = [each for person in roster.people for each in (person.id, person.name)]
        raise row.error(f"'{text}' is not on the roster. {suggestion(text, choices, listing=False)}")
    candidates = set.intersection(*known)
    if len(candidates) != 1:
        labels = " or ".join(sorted(person.label for person in set.union(*known)))
        raise row.error(f"'{text}' could be {labels}. Give one id that only they have.")
    [person] = candidates
    for column, people in found.items():
        if not people and column in person.ids:
            raise row.error(f"{person.label} has the {column} {person.first(column)}, not {typed[column]}.")
    named = directory.with_name(name)
    if (named and person.name and person not in named) or not person.could_be_called(name):
        raise row.error(f"the id is that of {person.label}, but the name is {name}. Correct one of them.")
    return person


def _is_id(row: Row, column: str) -> bool:
    """Beside another id, a column that is only headed `Number` holds a seat or a count."""
    if column in row.vague and any(row[other] for other in ("student", *_ID_COLUMNS) if other != column):
        return False
    return bool(row[column]) and (column == "id" or not is_placeholder(row[column]))


def _holders(column: str, text: str, directory: Directory) -> set[Person]:
    if column in ("id", "student"):
        return directory.with_id(text)
    return directory.holding(column, text)


def _name(row: Row) -> str:
    return row["name"] or f"{row['first']} {row['last']}".strip()


def _is_canvas_scale(row: Row) -> bool:
    return words_of(row["student"] or row["last"]) == _CANVAS_SCALE


def _has_canvas_columns(row: Row) -> bool:
    return "id" in row.cells and ("sis" in row.cells or "SIS Login ID" in row.headings)


def _person(row: Row, from_canvas: bool) -> Person:
    ids = {column: tidy(row[column]) for column in _ID_COLUMNS if row[column]}
    ids = {kind: value for kind, value in ids.items() if kind == "id" or not is_placeholder(value)}
    name, student, others = _name(row), tidy(row["student"]), re.split(r"[,;]", row["other"])
    # The column `student` holds a name where only the id has a column of its own, and otherwise an id.
    if not name and row.cells.keys() & {"id", "sis"}:
        name = student
    elif "id" in ids and "id" not in row.vague:
        others.append(student)
    elif student:
        ids = {"id": student} | {kind: value for kind, value in ids.items() if kind != "id"}
    has_ids = bool(row.cells.keys() & _ID_COLUMNS.keys() or ids)
    own_id = next(iter(ids.values()), "") if has_ids else tidy(name)
    if not own_id:
        raise row.error("the student's id is missing.")
    if not name and len(ids) < 2 and words_of(own_id) in ([], ["total"], ["sum"]):
        raise row.error(f"'{own_id}' is no student. Remove the row.")
    for value in ids.values():
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", value, re.IGNORECASE):
            raise row.error(f"the spreadsheet has rounded the id to {value}. Format that column as text.")
    if from_canvas and "id" in ids:
        ids.setdefault("canvas", ids.pop("id"))
    by_kind = {kind: [value] for kind, value in ids.items()}
    if "sis" in ids:
        by_kind.setdefault("id", []).append(ids["sis"])
    if others := [tidy(text) for text in others if text.strip()]:
        by_kind["other"] = list(dict.fromkeys([*others, *(word for text in others for word in _ids_within(text))]))
    return Person(own_id, tidy(name), by_kind, on_roster=True)


def _ids_within(text: str) -> list[str]:
    """Ids may be listed with spaces between them, but a folder's name may hold spaces too."""
    words = text.split()
    return words if all(re.search(r"[\d@]", word) for word in words) else []
