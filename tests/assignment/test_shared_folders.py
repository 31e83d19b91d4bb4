"""A folder `_NAME` beside an assignment counts as the assignment's own files."""

import sys
from argparse import Namespace

import pytest
from support import verdicts, write_tree

from grader.assignment import shared
from grader.assignment.loading import find_assignment
from grader.authoring.packing.freezing import freeze, freeze_public
from grader.classroom.store.basis import basis_of
from grader.cli import new
from grader.errors import CannotGrade

CHECKS = """
from _games.play import play
from _games.secret import surprise
from grader.api import check, expect_equal

@check
def public(test):
    expect_equal(test.student.run(play), 6)

@check
def private(test):
    expect_equal(test.student.call("main", surprise()), 1554)
"""
COURSE = {
    "week1/assignment.toml": 'title = "Week 1"\npoints = 2\nstand_ins = []\ntests.private.hidden = true',
    "week1/checks.py": CHECKS,
    "_games/play.py": "from . import rules\ndef play(program): return program.attribute('main')(rules.START)",
    "_games/rules.py": "from _numbers import THREE\nSTART = THREE",
    "_games/secret.py": "def surprise(): return 777",
    "_games/unused.py": "",
    "_numbers/__init__.py": "THREE = 3",
    "_other/__init__.py": "",
}
DOUBLES = "def main(x): return 2 * x"
PASSED = {"public": "passed", "private": "passed"}


@pytest.fixture
def course(tmp_path):
    return write_tree(tmp_path / "course", COURSE)


def test_its_functions_travel_to_the_student_and_its_modules_are_forgotten(course, grade_code):
    assert verdicts(grade_code(course / "week1", DOUBLES)) == PASSED
    assert not [name for name in sys.modules if name.startswith(("_games", "_numbers"))]


def test_a_bundled_one_serves_unless_one_lies_beside(course, tmp_path, grade_code, monkeypatch):
    monkeypatch.setattr(shared, "BUNDLED", course)
    own = {name: text for name, text in COURSE.items() if name.startswith("week1")}
    assert verdicts(grade_code(write_tree(tmp_path / "a", own) / "week1", DOUBLES)) == PASSED
    beside = write_tree(tmp_path / "b", own | {"_numbers/__init__.py": "THREE = 4"})
    assert verdicts(grade_code(beside / "week1", DOUBLES))["public"] == "wrong"


def test_an_export_holds_what_is_imported(course, tmp_path, grade_code):
    files = freeze(find_assignment(str(course / "week1"))).files()
    assert set(files) == set(COURSE) - {"_games/unused.py", "_other/__init__.py"}
    assert verdicts(grade_code(write_tree(tmp_path / "export", files) / "week1", DOUBLES)) == PASSED


def test_a_handout_holds_what_the_public_tests_import(course, tmp_path, grade_code):
    files = freeze_public(find_assignment(str(course / "week1"))).files()
    assert b"777" not in b"".join(files.values())
    assert verdicts(grade_code(write_tree(tmp_path / "handout", files) / "week1", DOUBLES)) == {"public": "passed"}


@pytest.mark.parametrize(("file", "matters"), [("_numbers/__init__.py", True), ("_other/__init__.py", False)])
def test_the_store_notices_a_change(course, file, matters):
    assignment = find_assignment(str(course / "week1"))
    before = basis_of(assignment, "secret", True)
    (course / file).write_text("THREE = 4")
    assert (basis_of(assignment, "secret", True) != before) == matters


def test_a_copy_takes_it_along_and_overwrites_nothing(course, tmp_path):
    write_tree(tmp_path, {"mine/_numbers/__init__.py": "THREE = 3  # mine"})
    new.run(Namespace(driver=None, folder=tmp_path / "mine/copy", source=str(course / "week1")))
    assert sorted(path.name for path in (tmp_path / "mine").iterdir()) == ["_games", "_numbers", "copy"]
    assert "mine" in (tmp_path / "mine/_numbers/__init__.py").read_text()


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("_games/rules.py", "\n1 / 0", "_games/rules.py, line 2: ZeroDivisionError"),
        ("week1/checks.py", "import _games.pley", "Did you mean '_games.play'"),
    ],
)
def test_a_bug_is_shown_where_it_is(course, file, text, message):
    (course / file).write_text(text)
    with pytest.raises(CannotGrade, match=message):
        find_assignment(str(course / "week1"))
