"""The store remembers how a class was graded, and every output gives the same grade."""

import json
import os
import random
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from classes import SCORE_CHECKS, course, gradescope, read_csv, scoring
from support import ROOT

from grader.classroom.store.store import open_store
from grader.errors import CannotGrade

FOUR, NINE = scoring(4), scoring(9)
COPIED = "student,assignment,points,reason\nada,quiz,0,Copied"
HALVED = {"quiz/checks.py": SCORE_CHECKS.replace("return test", "return 0.5 * test")}


def outputs():
    return {path: path.read_bytes() for path in Path("grades").rglob("*") if path.is_file()}


def test_a_run_from_another_folder_keeps_the_course(desk, without_running_code, monkeypatch):
    desk.write(course(overrides=COPIED) | {"other/course.toml": 'time_zone = "UTC"\n[assignments.bandits]'})
    desk.grade({"ada/a.py": NINE})
    before = Path("grades/grades.csv").read_text()
    with monkeypatch.context() as patch:
        patch.chdir("quiz")
        for command in ("grade", "gradebook"):
            desk.run(command, "--out=../grades")
        patch.chdir("../other")
        assert "--switch-course" in desk.run("grade", "--out=../grades", code=2)
    assert Path("grades/grades.csv").read_text() == before


def test_a_course_that_is_gone_or_replaced_needs_the_instructors_word(desk, without_running_code):
    desk.write(course(overrides=COPIED) | {"plain.toml": course()["course.toml"]})
    desk.grade({"ada/a.py": NINE})
    assert "--switch-course" in desk.run("grade", "--course=plain.toml", code=2)
    os.rename("course.toml", "renamed.toml")
    assert "which is gone" in desk.run("grade", code=2)
    desk.run("grade", "--course=renamed.toml")
    assert desk.points() == {"ada": "0"}
    assert "0 / 10 → 9 / 10: the override changed" in desk.run("grade", "--course=plain.toml", "--switch-course")


def test_a_store_of_format_1_is_not_graded_without_the_course_that_it_had(desk):
    Path("grades").mkdir()
    with closing(sqlite3.connect("grades/results.sqlite")) as connection:
        connection.executescript((ROOT / "tests/stores/format-1.sql").read_text(encoding="utf-8"))
    desk.write({"grades/gradebook.csv": "student"})
    before = outputs()
    assert "graded with a course file" in desk.run("grade", code=2)
    assert outputs() == before


def test_another_secret_stops_the_run_or_else_regrades_the_whole_course(desk, without_running_code, monkeypatch):
    desk.grade({"ada/a.py": NINE})
    desk.grade({"ada/a.py": NINE}, "-a", desk.copy_of_quiz("second"))
    before = outputs()
    monkeypatch.setenv("RLGRADE_SECRET", "another")
    assert "another secret" in desk.grade({"ada/a.py": FOUR}, code=2)
    assert outputs() == before
    assert "Ran 2 of 2" in desk.run("grade", "-a", "quiz", "--new-secret")
    assert "Ran 0 of 2" in desk.run("grade")


def test_a_mended_test_is_noticed_and_moves_are_in_the_courses_points(desk, without_running_code):
    desk.write(course("points = 100") | {"quiz/assignment.toml": 'title = "Quiz"\npoints = 1'})
    desk.grade({"ada/a.py": FOUR})
    desk.write(HALVED)
    assert "quiz: the tests changed since it was graded" in desk.run("gradebook")
    printed = desk.run("grade")
    assert "ada, quiz: 40 / 100 → 20 / 100: the tests changed" in printed and "out of date" not in printed


def test_an_override_reaches_every_file_whichever_command_is_run(desk, without_running_code):
    desk.write(course(roster="id,canvas id\nada,11"))
    desk.grade({"ada_11_1_a.py": NINE})
    desk.write(course(roster="id,canvas id\nada,11", overrides=COPIED))
    desk.run("gradebook")
    assert desk.points() == {"ada": "0"}
    assert [read_csv(f"grades/{name}.csv")[-1]["quiz"] for name in ("gradebook", "canvas", "canvas-quiz")] == ["0"] * 3
    feedback = json.loads(Path("grades/feedback/ada/quiz.json").read_text())
    assert (feedback["points"], feedback["testPoints"]) == (0, 9)
    assert json.loads(Path("grades/results.json").read_text())[0]["points"] == 0
    assert Path("grades/feedback/ada/quiz.txt").read_text().splitlines()[1] == "Points: 0 / 10"


def test_a_refused_sheet_leaves_every_file_as_it_was(desk, without_running_code):
    desk.grade({"ada/a.py": NINE})
    before = outputs()
    desk.write(course(overrides=COPIED.replace(",0,", ",99,")))
    assert "row 2" in desk.run("gradebook", code=2)
    assert outputs() == before


def test_a_withheld_grade_says_so_and_shows_no_points(desk, without_running_code):
    desk.write(course("deadline = 2026-10-20", times="student,assignment,submitted\nada,quiz,2026-10-25 10:00"))
    desk.grade({"ada/a.py": FOUR})
    assert desk.grade({"ada/a.py": NINE}) == {"ada": ""}
    for suffix in ("txt", "html", "json"):
        text = Path(f"grades/feedback/ada/quiz.{suffix}").read_text()
        assert "Your grade is withheld" in text and "9 / 10" not in text


def test_work_on_time_that_cannot_be_graded_is_not_replaced_by_late_work(desk, without_running_code):
    desk.write(course("deadline = 2026-10-20"))
    desk.grade(gradescope(("Ada", "1", "", 9, "2026-10-19 10:00:00")) | {"submission_0/b.py": FOUR})
    assert desk.grade(gradescope(("Ada", "1", "", 9, "2026-10-22 10:00:00"))) == {"1": ""}
    assert "An earlier attempt could not be graded" in desk.printed


def test_the_newer_of_equal_attempts_counts_and_one_without_points_is_not_accepted(desk, without_running_code):
    headings = "student,assignment,attempt,points,bonus,accepted,reason\n"
    desk.write(course(overrides=f"{headings}ada,quiz,2,5,3,,A"))
    desk.grade({"ada/a.py": scoring(8)})
    assert desk.grade({"ada/a.py": NINE}) == {"ada": "5"}
    desk.write(course(overrides=f"{headings}ada,quiz,3,,,yes,A"))
    assert desk.grade({"ada/a.py": NINE, "ada/b.py": FOUR}) == {"ada": ""}


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (gradescope(("A", "1", "", 4, "2026-10-10 10:00:00")), gradescope(("A", "1", "", 9, "2026-10-19 10:00:00"))),
        ({"ada_1_900_a.py": FOUR}, {"ada_1_950_a.py": NINE}),
    ],
    ids=["gradescope", "canvas"],
)
def test_an_older_download_graded_last_does_not_bring_older_work_back(desk, without_running_code, older, newer):
    desk.grade(newer)
    assert desk.grade(older) == {"1": "9"}


def test_work_that_is_handed_in_again_later_is_the_latest_again(desk, without_running_code):
    for points, day in [(9, 10), (4, 11), (9, 12), (4, 11)]:
        found = desk.grade(gradescope(("A", "1", "", points, f"2026-10-{day} 10:00:00")))
    assert found == {"1": "9"} and desk.rows()["1"]["submitted"] == "2026-10-10 10:00"


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: None,
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b'"sender":{', b'"sender":['),
        lambda content: content.replace(b'"score":0.4', b'"score":0.9'),
        lambda content: content.replace(b"return 4", b"return 9"),
    ],
    ids=["empty", "gone", "cut", "record", "score", "file"],
)
def test_a_damaged_store_is_refused_and_nothing_is_touched(desk, without_running_code, damage):
    desk.write(course())
    desk.grade({"ada/a.py": FOUR})
    store = Path("grades/results.sqlite")
    content = damage(store.read_bytes())
    store.unlink() if content is None else store.write_bytes(content)
    before = outputs()
    for printed in (desk.run("gradebook", code=2), desk.grade({"ben/a.py": NINE}, code=2)):
        assert "Restore it from a backup" in printed
    assert outputs() == before


def test_any_changed_byte_is_refused_or_changes_nothing(desk, without_running_code):
    def read():
        with open_store(Path("grades"), create=False) as store:
            return store.memory(), store.sources(), [(one, store.submission(one.work)) for one in store.attempts()]

    desk.grade({"ada/a.py": FOUR, "ben/a.py": NINE})
    path, rng, refused = Path("grades/results.sqlite"), random.Random(0), 0
    whole, content = read(), path.read_bytes()
    used = [at for at, byte in enumerate(content) if byte]
    for at in rng.sample(used, int(os.environ.get("RLGRADE_FUZZ", "200"))):
        path.write_bytes(content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :])
        try:
            assert read() == whole
        except CannotGrade:
            refused += 1
    assert refused > 100


def test_students_see_no_measurement_of_a_hidden_test_and_others_cannot_read_the_results(desk):
    desk.write(course() | {"quiz/assignment.toml": 'title = "Quiz"\npoints = 10\n[tests.scores]\nhidden = true'})
    mask = os.umask(0o022)
    try:
        desk.grade({"ada_1_1_a.py": NINE})
        desk.run("grade", "--student=1")
    finally:
        os.umask(mask)
    [full] = json.loads(Path("grades/results.json").read_text())[0]["testResults"]
    [shown] = json.loads(Path("grades/feedback/1/quiz.json").read_text())["testResults"]
    assert all(full[key] is not None and shown[key] is None for key in ("cpuTime", "wallTime", "memory"))
    assert [path.name for path in Path("grades").iterdir() if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


def test_installing_a_package_runs_only_what_it_could_change(desk, without_running_code, monkeypatch):
    monkeypatch.syspath_prepend("site")
    desk.grade({"ada/a.py": NINE, "unclear/a.py": FOUR, "unclear/b.py": NINE})
    assert "Ran 0 of 2" in desk.run("grade")
    Path("site/made_up-1.0.dist-info").mkdir(parents=True)
    assert "Ran 1 of 2" in desk.run("grade")
    shutil.move("site/made_up-1.0.dist-info", "site/numpy-0.1.dist-info")
    assert "Ran 2 of 2" in desk.run("grade")
