"""Whatever the bytes, our parsers give a result or name the cause. RLGRADE_FUZZ sets the number of cases."""

import os
import zipfile
from contextlib import suppress
from pathlib import Path
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from classes import ADA, zipped
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ROOT, example
from test_downloads import METADATA, WORKSHEET

from grader.assignment.layers import read_layers
from grader.classroom.downloads.reading import open_download
from grader.classroom.downloads.shapes import Known
from grader.classroom.people.roster import read_roster
from grader.classroom.rules.course import read_course
from grader.classroom.rules.gradebook import make_gradebook
from grader.classroom.sheets.values import Calendar, number
from grader.classroom.sheets.worksheet import read_worksheet
from grader.classroom.store.memory import Memory
from grader.errors import CannotGrade
from grader.submission.choosing import choose_solution
from grader.submission.files import Refused
from grader.submission.submission import read_files, read_submission
from grader.submission.wanted import Wanted

fuzz = settings(max_examples=int(os.environ.get("RLGRADE_FUZZ", "60")), suppress_health_check=list(HealthCheck))
WORDS = [
    '"',
    "'",
    ",",
    ";",
    "\n",
    "\r",
    "=",
    "[",
    "]",
    "{",
    "}",
    "-",
    ".",
    ":",
    "0",
    "9999",
    "1e400",
    "nan",
    "inf",
    "true",
    "²",
    "٣",
    "\x00",
    "\ufeff",
    "é",
    "2026-10-20",
    "00:00",
    "+99:99",
    "Z",
    "*",
    "&",
    "!",
]
NAME_PARTS = [
    "a",
    ".py",
    ".zip",
    "/",
    "\\",
    "..",
    ".",
    "_1",
    "_LATE",
    "_assignsubmission_file",
    ADA,
    "C:",
    " ",
    "é" * 99,
]


def mangled(content):
    """`content`, with a few pieces replaced."""
    piece = st.sampled_from(WORDS).map(str.encode) | st.binary(max_size=3)

    def apply(edits):
        result = bytearray(content)
        for at, length, new in edits:
            result[at : at + length] = new
        return bytes(result)

    return st.lists(st.tuples(st.integers(0, len(content)), st.integers(0, 12), piece), max_size=4).map(apply)


def take_in(folder, content):
    (folder / "class.zip").write_bytes(content)
    with suppress(Refused):
        choose_solution(read_submission(folder / "class.zip", "ada"), Wanted(("main",), "bandits.py"))
    with (
        suppress(CannotGrade),
        open_download(
            folder / "class.zip", "bandits", Known(lambda name: False, lambda name: False, frozenset())
        ) as found,
    ):
        for hand_in in found.hand_ins["bandits"]:
            assert hand_in.sender.student.isprintable() and hand_in.sender.student
            assert not any(
                Path(name).is_absolute() or ".." in Path(name).parts for name in read_files(hand_in.files, "").files
            )
    assert os.listdir(folder) == ["class.zip"]


@fuzz
@given(st.sets(st.lists(st.sampled_from(NAME_PARTS), min_size=1, max_size=7).map("".join), max_size=5))
def test_archive_names(tmp_path, names):
    take_in(tmp_path, zipped(dict.fromkeys(sorted(names), "def main(): pass")))


@fuzz
@given(mangled(zipped({zipfile.ZipInfo("ada/a.py"): "def main(): pass", zipfile.ZipInfo("ben/é.py"): "pass"})))
def test_archives(tmp_path, content):
    take_in(tmp_path, content)


@fuzz
@given(mangled(METADATA.encode()))
def test_gradescope_metadata(tmp_path, content):
    take_in(tmp_path, zipped({"submission_metadata.yml": content, "submission_11/a.py": "", "submission_12/a.py": ""}))


@pytest.mark.parametrize(
    "name", ["course.toml", "roster.csv", "times.csv", "extensions.csv", "overrides.csv", "exam.csv"]
)
@fuzz
@given(data=st.data())
def test_the_course_and_its_sheets(tmp_path, name, data):
    for path in (ROOT / "docs/example_course").glob("*.*"):
        (tmp_path / path.name).write_bytes(
            data.draw(mangled(path.read_bytes())) if path.name == name else path.read_bytes()
        )
    with suppress(CannotGrade):
        book = make_gradebook(read_course(tmp_path / "course.toml"), [], Memory())
        assert all(line.person.id and abs(line.totals.regular) < 1e12 for line in book.lines)


@fuzz
@given(data=st.data())
def test_workbooks(tmp_path, data):
    if not (clean := tmp_path / "clean.xlsx").exists():
        workbook = openpyxl.Workbook()
        for row in (["id", "name"], [7, "Ada"]):
            workbook.active.append(row)
        workbook.save(clean)
    with zipfile.ZipFile(clean) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    (tmp_path / "roster.xlsx").write_bytes(zipped(parts | {sheet: data.draw(mangled(parts[sheet]))}))
    with suppress(CannotGrade):
        assert all(student.id for student in read_roster(tmp_path / "roster.xlsx").people)


@fuzz
@given(mangled(WORKSHEET.encode()))
def test_worksheets(tmp_path, content):
    (tmp_path / "sheet.csv").write_bytes(content)
    with suppress(CannotGrade):
        worksheet = read_worksheet(tmp_path / "sheet.csv")
        assert all(each.number.isdecimal() for each in worksheet.participants)


@fuzz
@given(st.lists(st.sampled_from([*WORDS, " ", "Oct", "PM", "UTC", "/", "1", "31"]), max_size=8).map("".join))
def test_times_and_numbers(text):
    with suppress(ValueError):
        assert 1989 <= Calendar(ZoneInfo("Europe/Prague")).deadline(text).year <= 2200
    with suppress(ValueError):
        assert abs(number(text)) < 1e9


@fuzz
@given(mangled(example("monte_carlo/assignment.toml").encode()), st.sampled_from([None, "2020"]))
def test_assignment_settings(tmp_path, content, edition):
    (tmp_path / "assignment.toml").write_bytes(content)
    with suppress(CannotGrade):
        spec = read_layers(tmp_path, edition).spec()
        assert spec.points >= 1 and spec.limits.cpu_seconds > 0
