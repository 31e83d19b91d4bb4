"""No edit of the course file turns stored work into work that is missing."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from classes import SCORE_CHECKS, read_csv, scoring
from msgspec.structs import replace
from support import ROOT
from test_uploads import NINE, folder, row, uploaded, worksheet

from grader.classroom.store.store import open_store

pytestmark = pytest.mark.usefixtures("without_running_code")

MENDED = {
    "mended/assignment.toml": 'extends = "../quiz"',
    "mended/checks.py": SCORE_CHECKS.replace("return test", "return 0.5 * test"),
}
EDITIONS = {"quiz/assignment.toml": 'title = "Quiz"\npoints = 10\n[editions.2020]\ntitle = "Old quiz"'}


def set_tables(desk, **sources):
    tables = "".join(f'[assignments.{key}]\nsource = "{source}"\n' for key, source in sources.items())
    desk.write({"course.toml": f'time_zone = "UTC"\n{tables}'})


def grades():
    return [(each["assignment"], each["points"], each["status"]) for each in read_csv("grades/grades.csv")]


def forget_the_tables():
    """As in a store that an earlier version wrote."""
    with open_store(Path("grades"), create=False) as store:
        store.record({}, store.attempts(), replace(store.memory(), tables={}))


def test_a_new_source_keeps_the_work_and_the_upload_and_waits_for_the_regrade(desk):
    set_tables(desk, quiz="quiz")
    desk.grade(folder("Ann", 1, scoring(8)), worksheet(desk, row(1, "Ann")))
    desk.write(MENDED)
    set_tables(desk, quiz="mended")
    assert "quiz: its source changed from quiz to mended" in desk.run("gradebook")
    assert grades() == [("quiz", "", "ambiguous")] and desk.rows("gradebook.csv")["1"]["withheld"] == "quiz"
    assert "quiz: 8 / 10 → 4 / 10: the tests changed" in desk.run("grade")
    assert uploaded() == ["4"] and '"assignment": "quiz"' in Path("grades/results.json").read_text()
    for name in ("quiz", "mended"):
        desk.grade(folder("Ann", 1, scoring(10)), "-a", name)
        assert "Ran 0 of 2" in desk.run("grade", "-a", name)
    set_tables(desk, homework="mended")
    desk.run("gradebook")
    assert grades() == [("quiz", "5", "partial")] and desk.rows("gradebook.csv")["1"]["homework"] == "5"


@pytest.mark.parametrize(
    ("table", "source", "on_record"),
    [("hw", "renamed", True), ("hw", "quiz@2020", True), ("hw", "quiz@2020", False), ("quiz", "renamed", False)],
)
def test_work_follows_its_table_to_a_renamed_folder_or_an_edition(desk, table, source, on_record):
    desk.write(EDITIONS)
    set_tables(desk, **{table: "quiz"})
    desk.grade({"ada/a.py": NINE})
    if not on_record:
        forget_the_tables()
    if source == "renamed":
        os.rename("quiz", source)
    set_tables(desk, **{table: source})
    desk.run("gradebook")
    assert grades() == [("quiz", "", "ambiguous")]
    desk.run("grade")
    assert grades() == [("quiz", "9", "partial")]


def test_renaming_both_the_table_and_the_folder_is_refused_with_a_remedy_that_works(desk):
    set_tables(desk, hw="quiz")
    desk.grade({"ada/a.py": NINE})
    os.rename("quiz", "first")
    set_tables(desk, first="first")
    for command in ("grade", "gradebook"):
        assert "name its table [assignments.hw]" in desk.run(command, code=2)
    assert grades() == [("quiz", "9", "partial")]
    for table in ("hw", "first"):
        set_tables(desk, **{table: "first"})
        desk.run("grade")
        assert grades() == [("quiz", "9", "partial")]


def test_work_that_two_tables_could_have_is_given_to_neither(desk):
    set_tables(desk, hw="quiz")
    desk.grade({"ada/a.py": NINE})
    desk.write(MENDED)
    set_tables(desk, hw="mended", extra="quiz")
    assert "could belong to 'hw' or to 'extra'" in desk.run("grade", code=2)
    set_tables(desk, hw="mended")
    desk.run("grade")
    set_tables(desk, hw="mended", extra="quiz")
    assert "would both be stored as quiz" in desk.run("grade", code=2)


def test_a_source_with_work_of_its_own_does_not_displace_the_tables_work(desk):
    set_tables(desk, quiz="quiz", trial=desk.copy_of_quiz("trial"))
    desk.grade({"ada/a.py": NINE})
    desk.grade({"ada/a.py": scoring(1)}, "-a", "trial")
    set_tables(desk, quiz="trial")
    desk.run("grade")
    assert grades() == [("quiz", "9", "partial")]


def test_a_table_gives_way_to_a_new_one_only_when_that_is_confirmed(desk):
    set_tables(desk, quiz="quiz")
    desk.grade({"ada/a.py": NINE})
    set_tables(desk, bandits="bandits")
    assert "--drop quiz" in desk.run("gradebook", code=2)
    for options in (["--drop=quiz"], []):
        assert "Graded, but not in the course file (1):\n| quiz" in desk.run("gradebook", *options)


def test_a_released_store_keeps_its_work_under_a_new_source(desk):
    Path("grades").mkdir()
    with closing(sqlite3.connect("grades/results.sqlite")) as connection:
        connection.executescript((ROOT / "tests/stores/format-1.sql").read_text(encoding="utf-8"))
        [name] = connection.execute("SELECT name FROM assignments").fetchone()
    set_tables(desk, **{name: desk.copy_of_quiz("mended")})
    assert f"its source changed from {name} to mended" in desk.run("gradebook")
    assert set(grades()) == {(name, "", "ambiguous")}
