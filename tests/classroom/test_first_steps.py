"""What an instructor meets who has no course file yet."""

import html
import re
import sys
from pathlib import Path

import pytest
from classes import course, scoring
from test_uploads import DEADLINE, folder, row, worksheet

from grader.authoring.packing import exports

pytestmark = pytest.mark.usefixtures("without_running_code")


def test_the_page_gives_a_course_file_that_makes_an_override_count(desk):
    desk.grade({"ada/a.py": scoring(4)})
    page = Path("grades/review/quiz/students/ada.html").read_text()
    offered = html.unescape(re.search(r'<pre id="first-course-file">(.*?)</pre>', page, re.DOTALL)[1])
    desk.write({"course.toml": offered, "overrides.csv": "student,assignment,points,reason\nada,quiz,7,Appeal"})
    assert "4 / 10 → 7 / 10: the override changed\n" in desk.run("gradebook")


def test_an_assignment_that_the_course_file_leaves_out_is_named_as_the_cause(desk):
    desk.grade({"ada/a.py": scoring(4)})
    desk.write({"course.toml": 'time_zone = "UTC"\n[assignments.bandits]'})
    assert "4 / 10 → nothing: the course file does not list this assignment" in desk.run("gradebook")
    assert "Graded, but not in the course file (1):\n| quiz" in desk.run("gradebook")


def test_the_terminal_has_the_words_of_the_pages(desk):
    desk.grade({"ada/a.py": scoring(4), "ben/a.py": scoring(4), "ben/b.py": scoring(5)})
    assert "1 partly passed, 1 withheld" in desk.printed
    assert not re.search("partial|ambiguous", desk.printed)


def test_a_missing_extra_is_told_before_anything_is_graded(desk, monkeypatch):
    monkeypatch.delitem(sys.modules, "grader.classroom.similarity", raising=False)
    monkeypatch.setitem(sys.modules, "copydetect.utils", None)
    assert "--similarity needs copydetect" in desk.grade({"ada/a.py": scoring(4)}, "--similarity", code=2)
    assert not Path("grades").exists()


def test_a_sheet_that_the_course_file_does_not_name_is_listed(desk):
    override = "student,assignment,points,reason\nada,quiz,7,Appeal"
    desk.write(course(roster="id\nada") | {"overrides.csv": override, "exam.txt": "Questions"})
    assert desk.grade({"ada/a.py": scoring(4)}) == {"ada": "4"}
    assert 'so it changes nothing (1):\n| overrides = "overrides.csv"\n' in desk.printed
    assert "so it changes nothing" in Path("grades/index.html").read_text()
    desk.write(course(roster="id\nada", overrides=override))
    assert "changes nothing" not in desk.run("gradebook") and desk.points() == {"ada": "7"}


def test_nobody_is_said_to_have_passed_without_a_pass_mark(desk):
    desk.write(course(roster="id\nada\nben"))
    desk.grade({"ada/a.py": scoring(4)})
    assert "passed" not in desk.run("gradebook").lower()
    desk.write(course("[rules]\npoints_to_pass = 3", roster="id\nada\nben"))
    assert "1 of 2 students have passed" in desk.run("gradebook")


def test_only_work_from_moodle_gets_advice_about_moodle(desk):
    desk.write(course(DEADLINE))
    desk.grade({"ann_11_1_a.py": scoring(4)})
    assert "No submission time is known" in desk.printed and "Moodle" not in desk.printed
    desk.grade(folder("Bob", 2, scoring(4)))
    assert "Give Moodle's grading worksheet" in desk.printed


def test_withheld_work_has_its_time_in_the_grades(desk):
    assert desk.grade(folder("Ann", 1, scoring(4)), worksheet(desk, row(1, "Ann", status="Draft"))) == {"1": ""}
    assert desk.rows()["1"]["submitted"].startswith("2026-10-19 09:15")


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("points = 4", "gives quiz 4 points, but an export has the assignment's own 10"),
        ('source = "mended"', "mended. For the same tests, export that instead"),
        ("pints = 4", "not compared with the course file"),
        ("points = 10", None),
    ],
)
def test_an_export_says_where_it_differs_from_the_course_file(desk, monkeypatch, setting, told):
    monkeypatch.setattr(exports, "gradescope", lambda *_: exports.Export(b"", []))
    desk.copy_of_quiz("mended")
    desk.write(course(setting))
    printed = desk.run("export", "gradescope", "quiz")
    assert told in printed if told else "course.toml" not in printed
