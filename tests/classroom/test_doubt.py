"""What cannot be known is withheld or refused, and never written as a number."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from classes import ADA, BEN, SCORE_CHECKS, course, scoring
from test_pages import course_data
from test_uploads import DEADLINE, ENGLISH, FOUR, GERMAN, LATE, NINE, folder, row, uploaded, worksheet

pytestmark = pytest.mark.usefixtures("without_running_code")

TWO_DEADLINES = f"{DEADLINE}\nsecond_deadline = 2026-10-27\nlate_points = 5\n"
OVERRIDES = "student,assignment,attempt,points,bonus,accepted,reason\n"
IN_GERMAN = "Donnerstag, 22. Oktober 2026, 09:15"


@pytest.fixture
def set_day(monkeypatch):
    """Of October 2026, on which the next results are dated."""

    def set_to(day):
        class Clock(datetime):
            @classmethod
            def now(cls, _zone):
                return datetime(2026, 10, 1, 12, tzinfo=UTC) + timedelta(days=day - 1)

        monkeypatch.setattr("grader.classroom.store.regrading.datetime", Clock)

    return set_to


@pytest.mark.parametrize(
    ("headings", "time"),
    [(GERMAN, IN_GERMAN), (GERMAN, "2026年 10月 22日(木曜日) 09:15"), (ENGLISH, "10/11/26, 09:15")],
    ids=["german", "japanese", "numbers"],
)
def test_a_time_that_cannot_be_read_withholds_the_grade_until_it_is_known(desk, headings, time):
    desk.write(course(DEADLINE, times="student,assignment,submitted\n2,quiz,2026-10-19"))
    files, rows = folder("Ann", 1, NINE) | folder("Bob", 2, FOUR), [row(1, "Ann", time=time), row(2, "Bob", time=time)]
    assert desk.grade(files, worksheet(desk, *rows, headings=headings)) == {"1": "", "2": "4"}
    assert "cannot be read" in desk.printed and "Set Moodle to English" in desk.printed
    assert uploaded(headings.split(",")[5]) == ["", "4"]
    assert desk.grade(files | {"cy/a.py": NINE}) == {"1": "", "2": "4", "cy": "9"}
    desk.run("gradebook", worksheet(desk, row(1, "Ann", time=LATE), row(2, "Bob")))
    assert uploaded() == ["0", "4"]


def test_a_time_that_cannot_be_read_does_not_matter_without_a_deadline(desk):
    desk.write(course())
    option = worksheet(desk, row(1, "Ann", time=IN_GERMAN), headings=GERMAN)
    assert desk.grade(folder("Ann", 1, NINE), option) == {"1": "9"}


@pytest.mark.parametrize(
    ("rules", "day", "score", "expected"),
    [
        (TWO_DEADLINES, 27, 10, "5"),
        (TWO_DEADLINES, 28, 10, ""),
        (TWO_DEADLINES, 28, 1, "0"),
        (DEADLINE, 28, 10, "0"),
        (TWO_DEADLINES + "interpolate = true", 21, 10, "9"),
        (TWO_DEADLINES + "interpolate = true", 25, 10, ""),
    ],
)
def test_canvass_late_mark_gives_points_only_if_every_possible_time_does(desk, set_day, rules, day, score, expected):
    desk.write(course(rules))
    set_day(day)
    assert desk.grade({"ben_LATE_12_1_a.py": scoring(score)}) == {"12": expected}
    assert ("depend on how late" in desk.printed) == (expected == "")
    set_day(60)
    for change in ("# mended", "# mended again"):
        desk.write({"quiz/checks.py": SCORE_CHECKS + change})
        desk.run("grade")
        assert desk.points() == {"12": expected}


def test_late_work_that_cannot_be_the_best_withholds_nothing(desk, set_day):
    desk.write(course(TWO_DEADLINES))
    set_day(28)
    desk.grade({"ada_1_1_a.py": NINE, "ben_2_2_a.py": FOUR})
    assert desk.grade({"ada_LATE_1_3_a.py": scoring(10), "ben_LATE_2_4_a.py": scoring(10)}) == {"1": "9", "2": ""}


@pytest.mark.parametrize("midnight", ["2026-10-21 00:00:00", '"21.10.2026 0:00"'])
def test_a_deadline_at_midnight_must_say_which_day_it_ends(desk, midnight):
    times = "student,assignment,submitted\nada,quiz,2026-10-21 09:00"
    desk.write(course(f"deadline = {midnight}", times=times))
    assert "Write 2026-10-20 for the midnight that begins 2026-10-21" in desk.grade({"ada/a.py": NINE}, code=2)
    desk.write(course("deadline = 2026-10-21 00:00:00Z", times=times))
    assert desk.grade({"ada/a.py": NINE}) == {"ada": "0"}


def test_the_form_for_an_override_starts_with_no_points_but_the_instructors_own(desk):
    desk.write(course(overrides=OVERRIDES + "ben,quiz,,0,,,Copied"))
    desk.grade({"ada/a.py": NINE, "ben/a.py": NINE})
    pages = (Path(f"grades/review/quiz/students/{who}.html").read_text() for who in ("ada", "ben"))
    assert [re.search(r'<input name="points"[^>]* value="(.*?)"', page)[1] for page in pages] == ["", "0"]


@pytest.mark.parametrize("points", [4, 100])
def test_no_grade_is_uploaded_against_another_maximum(desk, points):
    desk.write(course(f"points = {points}"))
    desk.grade(folder("Ann", 1, scoring(10)), worksheet(desk, row(1, "Ann")))
    assert uploaded() == [""] and f"quiz: 10 in Moodle and {points} here" in desk.printed
    desk.write(course("points = 8\nbonus_points = 2"))
    assert "in Moodle and" not in desk.run("gradebook") and uploaded() == ["10"]


def test_a_withdrawal_leaves_the_other_attempts_their_numbers(desk):
    sheets = {"roster": "id,github\n1,ada", "overrides": OVERRIDES + "1,quiz,2,,,yes,The third was copied"}
    desk.write(course(**sheets))
    for files in ({"ada/a.py": scoring(1)}, {"1/a.py": FOUR}, {"1/a.py": NINE}):
        desk.grade(files)
    for command in (["grade", "--withdraw=ada"], ["gradebook"]):
        desk.run(*command)
        assert desk.points() == {"1": "4"} and "attempt 2 of 3 counts" in desk.rows()["1"]["remarks"]
    desk.write(course(**sheets | {"overrides": OVERRIDES + "1,quiz,1,,,yes,It is withdrawn"}))
    assert "an attempt that does not exist" in desk.run("gradebook") and desk.points() == {"1": "9"}
    assert desk.grade({"ada/a.py": scoring(1)}) == {"1": "1"}


def test_a_members_own_work_does_not_take_the_number_of_the_teams(desk):
    roster = f"id,recodex id\nada,{ADA}\nben,{BEN}"
    desk.write(course(first="teams = true", roster=roster, overrides=OVERRIDES + "ben,quiz,1,,,yes,Agreed"))
    desk.grade({"ada/a.py": scoring(4, f"{ADA} {BEN}")})
    assert desk.grade({"ben/a.py": scoring(9, f"{ADA} {BEN}")}) == {"ada": "9", "ben": "4"}


@pytest.mark.parametrize(
    "edit",
    [{"quiz/checks.py": SCORE_CHECKS + "# mended"}, {"quiz/assignment.toml": 'title = "Quiz"\npoints = 20'}],
    ids=["tests", "points"],
)
def test_an_upgrade_does_not_hide_that_the_instructor_changed_the_assignment(desk, monkeypatch, edit):
    desk.write(course())
    desk.grade({"ada/a.py": FOUR})
    monkeypatch.setattr("grader.classroom.store.basis.code_digest", lambda: "another")
    desk.write(edit)
    assert "out of date" in desk.run("gradebook") and desk.points() == {"ada": ""}


def test_a_total_with_a_withheld_grade_in_it_is_open(desk):
    desk.write(course(f"[assignments.{desk.copy_of_quiz('second')}]\n[rules]\npoints_to_pass = 3\nmax_surplus = 9"))
    desk.grade({"ada/a.py": FOUR, "ada/b.py": NINE, "ben/a.py": NINE})
    desk.grade({"ada/a.py": FOUR}, "-a", "second")
    assert re.search(r"ada +open +open +yes +open", desk.run("gradebook"))
    sums = ["regular", "bonus", "passed", "surplus"]
    rows = desk.rows("gradebook.csv").values()
    assert [[each[name] for name in sums] for each in rows] == [["", "", "yes", ""], ["9", "0", "yes", "6"]]
    assert [course_data()["students"][0]["totals"][name] for name in sums] == ["Open", "Open", "Yes", "Open"]
