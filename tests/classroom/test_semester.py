"""Deadlines, attempts, teams, overrides and the final grade."""

import os
import re
import shlex
import shutil
import time
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest
from classes import ADA, BEN, CLEO, scoring
from support import ROOT

from grader.classroom.rules.course import Rules
from grader.classroom.rules.decisions import Exam
from grader.classroom.rules.gradebook import totals

COURSE = """time_zone = "Europe/Prague"
[assignments.quiz]
deadline = 2026-10-20 12:00:00
second_deadline = 2026-10-27
late_points = 5
"""
ROSTER = f'id,name,recodex id\n007,Ada Example,{ADA}\n2,"Dvořák, Jan",{BEN}\n=1+1,<b>,{CLEO}\n'


def set_course(desk, more="", first="", **sheets):
    listed = "".join(f'{name} = "{name}.csv"\n' for name in sheets)
    desk.write(
        {"course.toml": f"{first}\n{COURSE}{more}\n[sheets]\n{listed}"} | {f"{n}.csv": t for n, t in sheets.items()}
    )


def regrade(desk):
    desk.printed = desk.run("grade")
    assert "Ran 0 of" in desk.printed
    return desk.points()


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
def test_deadlines_are_in_the_courses_zone(desk, monkeypatch, request, zone):
    times = {
        "before": ("2026-10-20 11:59:59", "10"),
        "at": ("2026-10-20 12:00", "5"),
        "utc": ("2026-10-20T10:00:00Z", "5"),
        "last": ("2026-10-27 23:59", "5"),
        "over": ("2026-10-27T23:00:00+00:00", "0"),
    }
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        rows = "".join(f"{name},quiz,{when}\n" for name, (when, _) in times.items())
        set_course(desk, times=f"student,assignment,submitted\n{rows}")
        points = desk.grade({f"{name}/a.py": scoring(10) for name in times})
    assert points == {name: expected for name, (_, expected) in times.items()}


def test_file_times_are_never_used_and_a_missing_time_is_said(desk):
    set_course(desk)
    desk.write({"class/ada/a.py": scoring(10)})
    os.utime("class/ada/a.py", (2e9, 2e9))
    assert "No submission time is known" in desk.run("grade", "class", "-a", "quiz")
    assert (desk.rows()["ada"]["points"], desk.rows()["ada"]["submitted"]) == ("10", "")


def test_sheets_change_points_without_running_code(desk):
    times = "student,assignment,submitted\n7,quiz,2026-10-29 10:00\nJan Dvorak,Quiz,2026-10-21"
    set_course(desk, "bonus_points = 2", roster=ROSTER, times=times)
    files = {f"a-{ADA}/a.py": scoring(10), f"jan-{BEN}/a.py": scoring(8)}
    assert desk.grade(files) == {"007": "0", "2": "4", "'=1+1": ""}

    extensions = "student,assignment,until,days\n007,quiz,,3\n2,quiz,2026-10-21,"
    overrides = 'student,assignment,points,bonus,reason\n\'=1+1,quiz,"7,5",-1,Shown in person'
    set_course(desk, "bonus_points = 2", roster=ROSTER, times=times, extensions=extensions, overrides=overrides)
    assert regrade(desk) == {"007": "5", "2": "8", "'=1+1": "7.5"}
    assert [row["bonus_points"] for row in desk.rows().values()] == ["0", "1", "-1"]
    assert "gives you 5 of 10 points (late, extended deadline)" in Path("grades/feedback/007/quiz.txt").read_text()

    desk.run("gradebook")
    book = desk.rows("gradebook.csv")
    assert {key: (row["name"], row["quiz"]) for key, row in book.items()} == {
        "007": ("Ada Example", "5"),
        "2": ("Dvořák, Jan", "9"),
        "'=1+1": ("<b>", "6.5"),
    }
    # The export serves as a roster again.
    shutil.copy("grades/gradebook.csv", "roster.csv")
    desk.run("gradebook")
    assert list(desk.rows("gradebook.csv").items())[2] == ("'=1+1", book["'=1+1"])


def test_the_best_attempt_counts_unless_another_is_accepted(desk):
    set_course(desk)
    desk.grade({"ada/a.py": scoring(8)})
    assert desk.grade({"ada/a.py": scoring(6)}) == {"ada": "8"}
    assert desk.rows()["ada"]["remarks"] == "attempt 1 of 2 counts"
    set_course(desk, times="student,assignment,attempt,submitted\nada,quiz,1,2026-10-21")
    assert regrade(desk) == {"ada": "6"}
    set_course(desk, times="student,assignment,submitted\nada,quiz,2026-10-21")
    assert regrade(desk) == {"ada": ""} and "must name one" in desk.printed
    set_course(desk, overrides="student,assignment,attempt,accepted,reason\nada,quiz,2,yes,The first was copied")
    assert regrade(desk) == {"ada": "6"}
    set_course(desk, overrides="student,assignment,points,reason\nada,quiz,0,Copied")
    assert regrade(desk) == {"ada": "0"}
    assert "Copied" not in "".join(path.read_text() for path in Path("grades/feedback/ada").iterdir())


def test_a_team_solution_counts_for_every_member_and_harms_nobody(desk):
    set_course(desk, roster=ROSTER, first="teams = true")
    files = {f"a-{ADA}/a.py": scoring(7, f"{ADA} {BEN.upper()} {CLEO}"), f"c-{CLEO}/a.py": scoring(9)}
    assert desk.grade(files) == {"007": "7", "2": "7", "'=1+1": "9"}
    feedback = "".join(path.read_text() for path in Path("grades/feedback/2").iterdir())
    assert not any(word in feedback for word in (ADA, CLEO, "Ada", "=1+1"))
    set_course(desk, roster=ROSTER)
    assert regrade(desk)["2"] == ""


def test_a_list_without_its_sender_counts_for_nobody_else(desk):
    set_course(desk, roster=ROSTER, first="teams = true")
    assert desk.grade({f"a-{ADA}/a.py": scoring(7, BEN)})["2"] == ""
    assert "leaves out its sender" in desk.printed


def test_a_platforms_number_is_not_taken_for_another_students_id(desk):
    set_course(desk, roster="id,name\n4711,Ben Sample\n2,Ada Example\n3,Tom Twin\n4,Tom Twin")
    files = {
        "Ada Example_4711_assignsubmission_file/a.py": scoring(7),
        "Tom Twin_3_assignsubmission_file/a.py": scoring(9),
    }
    assert desk.grade(files) == {"4711": "", "2": "7", "3": "", "4": "", "moodle 3": "9"}
    assert "moodle 3 (Tom Twin), quiz" in desk.printed.partition("Not on the roster")[2]

    shutil.rmtree("grades")
    desk.write({"course.toml": Path("course.toml").read_text().replace("2026-10-27", "2126-10-27")})
    points = desk.grade({"exampleada_4711_1_a.py": scoring(7), "twintom_LATE_4_2_a.py": scoring(10)})
    assert points == {"4711": "", "2": "7", "3": "", "4": "5"}
    assert "Canvas says late" in desk.printed
    desk.run("gradebook")
    assert "Ada Example,4711,,,,7" in Path("grades/canvas.csv").read_text()


def test_the_worksheet_gives_times_and_addresses_and_takes_overrides(desk):
    set_course(desk, roster="id,email\n1,ada@example.org\n2,ben@example.org")
    rows = ["Identifier,Full name,Email address,Grade,Last modified (submission)"]
    rows += [
        'Participant 2,Ada,ADA@example.org,,"Tuesday, 20 October 2026, 1:00 PM"',
        "Participant 1,Ben,ben@example.org,,-",
    ]
    desk.write({"sheet.csv": "\n".join(rows)})
    assert desk.grade({"Ada_2_assignsubmission_file/a.py": scoring(10)}, "--worksheet=sheet.csv") == {"1": "5", "2": ""}
    set_course(desk, roster=Path("roster.csv").read_text(), overrides="id,assignment,points,reason\n2,quiz,3,By mail")
    desk.run("gradebook", "--worksheet=sheet.csv")
    assert [line.split(",")[3] for line in Path("grades/moodle-quiz.csv").read_text().splitlines()] == [
        "Grade",
        "5",
        "3",
    ]


@pytest.mark.parametrize(
    ("regular", "bonus", "exam", "expected"),
    [
        (79, 50, Exam(100, 0), (False, 0, None, None)),
        (80, 0, Exam(Decimal("59.5"), 0), (True, 0, Decimal("59.5"), "4")),
        (80, 5, Exam(55, 0), (True, 5, 60, "3")),
        (100, 0, Exam(45, 25), (True, 20, 75, "2")),
        (120, 30, Exam(50, 0), (True, 40, 90, "1")),
        (120, 0, None, (True, 40, None, None)),
    ],
)
def test_the_rules_of_2020(regular, bonus, exam, expected):
    rules = Rules(80, 40, 100, 10, {"1": 90, "2": 75, "3": 60}, 4)
    found = totals([SimpleNamespace(assignment="quiz", points=regular, bonus=bonus, withheld=None)], exam, rules)
    assert (found.passed, found.surplus, found.final_points, found.grade) == expected


def test_a_withheld_grade_fails_nobody(desk):
    set_course(desk, "[rules]\npoints_to_pass = 5")
    desk.grade({"ada/a.py": scoring(1), "ada/b.py": scoring(9)})
    desk.run("gradebook")
    row = desk.rows("gradebook.csv")["ada"]
    assert (row["quiz"], row["passed"], row["withheld"]) == ("", "", "quiz")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Prague", "Prag", "Did you mean 'Europe/Prague'?"),
        ("late_points", "late_ponts", "Did you mean 'late_points'?"),
        ("late_points = 5", "late_points = 5\n[assignments.bandits]\ncanvas_column = 'quiz'", "Give each its own"),
        ("late_points = 5", "", "go together"),
        ("2026-10-27", "2026-10-01", "must come after"),
        ("2026-10-27", '"11/10/2026"', "day or the month first"),
        ("assignments.quiz", "assignments.bandit", "Did you mean 'bandits'?"),
        ("late_points = 5", "late_points = 50", "more than the 10 points"),
        ("assignments.quiz]", "assignments.bandits]\npoints = 5", "has no assignment 'quiz'"),
    ],
)
def test_a_mistake_in_the_course_file_is_named(desk, old, new, cause):
    desk.write({"course.toml": COURSE.replace(old, new)})
    assert cause in desk.grade({"ada/a.py": scoring(1)}, code=2)


def test_the_manuals_examples_of_the_course_file_and_the_sheets_are_accepted(desk, without_running_code):
    def blocks(page, language):
        return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)

    desk.write({"course.toml": blocks("instructors.md", "toml")[0], "roster.csv": blocks("instructors.md", "csv")[0]})
    assert desk.grade({"1001/a.py": scoring(10)}, "-a", "bandits") == {"1001": "4", "1002": ""}
    rules, teams = blocks("course-file.md", "toml")
    [listed] = blocks("sheets.md", "toml")
    sheets = dict(zip(re.findall(r'"(.*)"', listed), blocks("sheets.md", "csv"), strict=True))
    desk.write(sheets | {"course.toml": teams + rules + listed})
    desk.run("gradebook")
    assert desk.rows("gradebook.csv")["1001"]["final_points"] == "51"


def test_the_semester_in_the_manual_runs_as_written(desk, monkeypatch):
    shutil.copytree(ROOT / "docs/example_course", "docs/example_course")
    shutil.copytree(ROOT / "submissions_example", "submissions_example")
    manual = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    commands = [line[2:] for line in manual.splitlines() if line.startswith("$ ")]
    for program, *arguments in map(shlex.split, commands):
        printed = monkeypatch.chdir(*arguments) if program == "cd" else desk.run(*arguments)
    assert len(commands) >= 5
    rows = [line.strip() for line in printed.splitlines() if line.strip().startswith(("100", "000"))]
    assert len(rows) == 8 and [row for row in rows if row not in manual] == []
    assert {key: row["grade"] for key, row in desk.rows("gradebook.csv").items() if row["grade"]} == {
        "1001": "1",
        "1002": "3",
    }
