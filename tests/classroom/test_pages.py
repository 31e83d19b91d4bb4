"""What the pages hold, who can read them, and when they are written."""

import html
import json
import re
import stat
from datetime import timedelta
from pathlib import Path

import pytest
from classes import ADA, BEN, CLEO, course, scoring
from support import example

from grader.classroom.pages import words, writing
from grader.reports import listings
from grader.reports.causes import Spot

DEADLINES = "deadline = 2026-10-20\nsecond_deadline = 2026-10-30\nlate_points = 5\nbonus_points = 2\n"
PEOPLE = [
    "on_time",
    "late",
    "too_late",
    "extended",
    "overridden",
    "bonus",
    "accepted",
    "better_before",
    "withheld",
    "settled",
    "untimed",
]


def headline(path):
    return html.unescape(re.search(r'id="points">(?:Points: )?([^<]*)<', Path(path).read_text())[1])


def course_data():
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path("grades/index.html").read_text())[1])


@pytest.mark.parametrize("interpolate", ["false", "true"])
def test_every_headline_equals_grades_csv_under_every_rule(desk, without_running_code, interpolate):
    times = {"on_time": 19, "late": 23, "too_late": 31, "extended": 23}
    desk.write(
        course(
            f"{DEADLINES}interpolate = {interpolate}",
            first="teams = true",
            roster="id\n" + "\n".join([*PEOPLE, "by_hand", ADA, BEN, CLEO]),
            times="student,assignment,submitted\n"
            + "".join(f"{who},quiz,2026-10-{day} 10:00\n" for who, day in times.items()),
            extensions="student,assignment,days\nextended,quiz,4",
            overrides="student,assignment,points,bonus,attempt,accepted,reason\noverridden,quiz,2.5,,,,a\n"
            "bonus,quiz,,-3,,,b\naccepted,quiz,,,1,yes,c\nsettled,quiz,6,,,,d\nby_hand,quiz,7,,,,e",
        )
    )
    files = {f"{who}/a.py": scoring(8) for who in PEOPLE}
    files |= {"withheld/b.py": scoring(1), "settled/b.py": scoring(1), f"{ADA}/a.py": scoring(9, f"{ADA} {BEN}")}
    desk.grade(files)
    desk.grade(files | {"accepted/a.py": scoring(10), "better_before/a.py": scoring(3)})

    expected = {}
    for who, row in desk.rows().items():
        bonus = f" {int(row['bonus_points']):+}" if int(row["bonus_points"]) else ""
        expected[who] = f"{row['points']}{bonus} / {row['max_points']}" if row["points"] else "withheld"
    expected[CLEO] = ""
    assert {who: headline(f"grades/review/quiz/students/{who}.html") for who in expected} == expected
    data = course_data()
    assert {data["students"][row["student"]]["ids"][0]: row["grade"] for row in data["rows"]} == expected
    del expected[CLEO]
    assert {path.parent.name: headline(path) for path in Path("grades/feedback").glob("*/quiz.html")} == expected
    assert expected == {
        **dict.fromkeys(["on_time", "extended", "accepted", "better_before", "untimed"], "8 +1 / 10"),
        **dict.fromkeys([ADA, BEN], "9 +1 / 10"),
        "late": "6 / 10" if interpolate == "true" else "4 / 10",
        "too_late": "0 / 10",
        "overridden": "2.5 +1 / 10",
        "bonus": "8 -2 / 10",
        "withheld": "withheld",
        "settled": "6 / 10",
        "by_hand": "7 / 10",
    }
    assert "<table" not in Path("grades/feedback/by_hand/quiz.html").read_text()


def test_a_page_is_written_again_only_when_what_it_shows_has_changed(desk, without_running_code, monkeypatch):
    def written_by(action):
        written.clear()
        action()
        return sorted(written)

    def write_whole(path, text, private=True):
        written.append(str(path).removeprefix("grades/"))
        really_write(path, text, private)

    def pages_of(who):
        return [f"feedback/{who}/quiz.html", f"review/quiz/students/{who}.html"]

    written, really_write = [], writing.write_whole
    monkeypatch.setattr(writing, "write_whole", write_whole)
    overrides = "student,assignment,points,reason\n"
    desk.write(course(roster="id,name\nada,Ada\nben,Ben", overrides=overrides))
    files = {"ada/a.py": scoring(10), "ben/a.py": scoring(4)}
    desk.grade(files)
    assert written_by(lambda: desk.grade(files)) == written_by(lambda: desk.run("gradebook")) == []
    assert written_by(lambda: desk.grade(files | {"ben/a.py": scoring(4, "again")})) == pages_of("ben")
    for sheet in ({"overrides.csv": overrides + "ada,quiz,9,why"}, {"roster.csv": "id,name\nada,Adele\nben,Ben"}):
        desk.write(sheet)
        assert written_by(lambda: desk.run("gradebook")) == pages_of("ada")
    for page in pages_of("ben"):
        Path("grades", page).unlink()
        assert written_by(lambda: desk.run("gradebook")) == pages_of("ben")


def test_only_the_owner_reads_staff_pages_and_those_of_withdrawn_work_go(desk, without_running_code):
    desk.grade({"ada/a.py": scoring(10), "ben/a.py": scoring(4)})
    for path in ("index.html", "review", "review/quiz/students/ada.html"):
        assert stat.S_IMODE(Path("grades", path).stat().st_mode) & 0o077 == 0
    desk.write({"grades/review/quiz/students/notes.html": "The instructor's own."})
    desk.run("grade", "--withdraw", "ben")
    assert sorted(path.name for path in Path("grades/review/quiz/students").iterdir()) == ["ada.html", "notes.html"]


def test_a_teammates_code_is_not_on_a_students_page(desk):
    desk.write(course(first="teams = true", roster=f"id\n{ADA}\n{BEN}"))
    desk.grade({f"{ADA}/a.py": f"# {ADA} {BEN}\ndef main():\n    adas_idea = 0\n    raise KeyError\n"})
    assert ["adas_idea" in Path(f"grades/feedback/{who}/quiz.html").read_text() for who in (ADA, BEN)] == [True, False]


def test_curves_outlast_a_run_and_a_hidden_tests_are_for_staff_only(desk):
    desk.write({"class/ada/bandits.py": example("bandits/solution.py")})
    desk.run("grade", "class", "-a", "bandits", "--jobs=1")
    Path("grades/feedback/ada/bandits.html").unlink()
    assert "Ran 0 of 1" in desk.run("grade")
    student, staff = (
        re.findall(r'<figcaption>.*"faint">(\w+)', Path("grades", page).read_text())
        for page in ("feedback/ada/bandits.html", "review/bandits/students/ada.html")
    )
    assert "averaging" in student and staff == [*student, "other_settings"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_numbered_as_python_numbers_them(end, encoding):
    lines = ["", "", '"""Søren \u2028 \x0c', '<b>"""', "\tfaulty = 1", "last = 2"]
    block = listings.around(Spot("a.py", None, 5), {"a.py": end.join(lines).encode(encoding)})
    shown = {number: line.striptags() for number, line in block.numbered()}
    assert (shown[4], shown[5], max(shown)) == ('<b>"""', "faulty = 1", 6)


def test_too_much_code_and_a_damaged_notebook_are_named_and_the_graded_file_comes_first():
    files = {"a.py": b"\n" * (listings.MAX_SHOWN_LINES + 1), "b.ipynb": b"{", "c.py": b"# coding: none\nx = 1"}
    graded, large, damaged = listings.listings_of(files, "c.py")
    assert len(graded.blocks[0].lines) == 2 and "too much" in large.note and "damaged" in damaged.note


def test_lateness_is_told_in_days_hours_and_minutes():
    spans = timedelta(seconds=59), timedelta(days=1, minutes=5), timedelta(hours=49)
    assert list(map(words.duration, spans)) == ["under a minute", "1 day 5 min", "2 days 1 h"]
