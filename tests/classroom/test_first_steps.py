"""What an instructor meets who has no course file yet."""

import html
import re
import sys
from pathlib import Path

import pytest
from classes import scoring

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
    assert "add --drop quiz" in desk.run("gradebook", code=2)
    assert "4 / 10 → nothing: the course file does not list this assignment" in desk.run("gradebook", "--drop=quiz")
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
