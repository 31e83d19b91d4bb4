"""Only what changed is graded again, and nothing is lost to a crash, a full disk or a second grader."""

import json
import random
import shlex
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from classes import SCORE_CHECKS, scoring
from support import COMMAND, ROOT, eventually, without_measurements

from grader.classroom.store.database import FORMAT
from grader.classroom.store.store import open_store

CLASS = {"ada/a.py": scoring(10), "ben/a.py": scoring(4)}
LARGE = {f"class/{n:02}/a.py": scoring(n % 11, n) for n in range(40)}
GRADE = [*COMMAND, "grade", "class", "-a", "quiz", "--jobs=2"]


def query(sql, folder="grades"):
    with closing(sqlite3.connect(f"{folder}/results.sqlite")) as connection, connection:
        return connection.execute(sql).fetchall()


def contents(folder):
    """All that a run leaves, less its measurements."""
    assert query("PRAGMA integrity_check", folder) == [("ok",)]
    reports = [json.loads(path.read_text()) for path in sorted(Path(folder).glob("feedback/*/*.json"))]
    return {
        "files": sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*")),
        "grades": Path(folder, "grades.csv").read_text(),
        "page": Path(folder, "index.html").read_text(),
        "feedback": list(map(without_measurements, reports)),
        "attempts": query("SELECT * FROM attempts", folder),
        "gradings": query("SELECT id, attempt FROM gradings", folder),
    }


@pytest.fixture
def unbroken(desk):
    desk.write(LARGE)
    desk.run(*GRADE[len(COMMAND) :], "--out=unbroken")
    return contents("unbroken")


def test_a_regrade_runs_only_what_changed_and_says_whose_points_moved_and_why(desk, monkeypatch):
    desk.grade(CLASS)
    desk.grade(CLASS)
    assert "Ran 0 of 2" in desk.printed and "moved" not in desk.printed

    assert desk.grade(CLASS | {"ada/a.py": scoring(7)}) == {"ada": "7", "ben": "4"}
    assert "Ran 1 of 3" in desk.printed
    assert "ada, quiz: 10 / 10 → 7 / 10: the files changed; scores went from passed to wrong" in desk.printed
    assert "Points: 7 / 10" in Path("grades/feedback/ada/quiz.html").read_text()

    desk.write({"quiz/assignment.toml": 'title = "Quiz"\npoints = 20'})
    printed = desk.run("grade")
    assert "Ran 0 of 3" in printed and "ben, quiz: 4 / 10 → 8 / 20: the points or weights changed" in printed

    desk.write({"quiz/checks.py": SCORE_CHECKS.replace("return test", "return 0.5 * test")})
    printed = desk.run("grade")
    assert "Ran 3 of 3" in printed and "ben, quiz: 8 / 20 → 4 / 20: the tests changed" in printed

    monkeypatch.setenv("RLGRADE_SECRET", "another")
    assert "another secret" in desk.run("grade", code=2)
    assert "Ran 3 of 3" in desk.run("grade", "--new-secret")
    assert "Ran 3 of 3" in desk.run("grade", "--unconfined")
    assert "Ran 3 of 3" in desk.run("grade", "--afresh")
    with open_store(Path("grades"), create=False) as store:
        assert [each.report.points for each in store.history(store.attempts()[1])][:3] == [4, 8, 4]
    assert b"another" not in Path("grades/results.sqlite").read_bytes()


def test_a_grader_error_is_withheld_and_tried_again(desk):
    desk.write({"quiz/checks.py": SCORE_CHECKS.replace("return test", "open('needed').close()\n    return test")})
    desk.grade(CLASS, code=2)
    assert desk.points() == {"ada": "", "ben": ""}
    Path("needed").touch()
    assert desk.grade(CLASS) == {"ada": "10", "ben": "4"}


def test_an_appeal_reproduces_one_result_in_full_and_changes_nothing(desk):
    desk.write({"quiz/assignment.toml": 'title = "Quiz"\npoints = 10\n[tests.scores]\nhidden = true'})
    desk.grade(CLASS | {"ben/a.py": "def main(): raise ValueError('a hidden input')"})
    before = contents("grades")
    assert "a hidden input" not in "".join(path.read_text() for path in Path("grades/feedback").glob("*/*"))
    printed = desk.run("grade", "--student", "BEN")
    assert "a hidden input" in printed and "are the recorded ones" in printed and "ada" not in printed
    assert "raise ValueError" in Path("grades/appeals/ben/quiz-1/files/a.py").read_text()
    assert contents("grades") | {"files": []} == before | {"files": []}
    assert "Did you mean 'ben'?" in desk.run("grade", "--student", "benn", code=2)
    desk.write({"quiz/checks.py": SCORE_CHECKS.replace("return test", "return 0.5 * test")})
    assert "The record says 10 / 10, but the tests changed" in desk.run("grade", "--student", "ada")


def test_runs_killed_at_random_moments_resume_to_the_unbroken_result(desk, unbroken):
    rng = random.Random(0)
    # At each stage in turn: taking files in, grading, writing feedback, writing the sheets.
    for sign in ["results.sqlite"] * 4 + ["feedback/00", "feedback/25", "index.html"]:
        with subprocess.Popen(GRADE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as grader:
            eventually(Path("grades", sign).exists)
            time.sleep(rng.uniform(0, 1.2 if sign == "results.sqlite" else 0.01))
            grader.kill()
    assert "Ran 0 of 40" in desk.run(*GRADE[len(COMMAND) :])
    assert contents("grades") == unbroken


def test_two_graders_on_one_folder_take_turns(unbroken):
    graders = [subprocess.Popen(GRADE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) for _ in range(2)]
    printed = "".join(grader.communicate(timeout=120)[0] for grader in graders)
    assert [grader.returncode for grader in graders] == [0, 0]
    assert "Ran 40 of 40" in printed and "Ran 0 of 40" in printed
    assert contents("grades") == unbroken


def in_small_disk(script):
    """Runs a script that has a small file system of its own at ./disk."""
    Path("disk").mkdir()
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*inside, "mount -t tmpfs none disk"], capture_output=True).returncode:
        pytest.skip("this machine allows no private mount")
    return subprocess.run([*inside, f"mount -t tmpfs -o size=4k none disk\n{script}"], capture_output=True, text=True)


def test_a_disk_that_fills_up_at_any_stage_loses_nothing(unbroken):
    step = f"mount -o remount,size=${{size}}k disk; {shlex.join(GRADE)} --out=disk/grades >/dev/null; echo $?"
    done = in_small_disk(f"for size in 8 64 112 300 560 9000; do {step}; done; cp -r disk/grades grades")
    assert done.stdout.split() == ["2"] * 5 + ["0"], done.stderr
    assert "disk is full" in done.stderr and "No space left" in done.stderr and "Traceback" not in done.stderr
    assert contents("grades") == unbroken


def test_a_full_scratch_disk_is_not_the_students_fault(desk):
    desk.write({"class/ada/a.py": scoring(10), "class/ada/table.npy": bytes(100_000)})
    done = in_small_disk(f"TMPDIR=$PWD/disk {shlex.join(GRADE)} --unconfined")
    assert done.returncode == 2 and "is full" in done.stdout
    assert desk.points() == {"ada": ""}


@pytest.mark.parametrize(
    ("change", "cause"), [("PRAGMA user_version = 99", "has format 99"), ("PRAGMA application_id = 1", "other program")]
)
def test_a_store_of_another_format_is_left_alone(desk, change, cause):
    desk.grade(CLASS)
    query(change)
    before = Path("grades/results.sqlite").read_bytes()
    assert cause in desk.grade(CLASS, code=2)
    assert Path("grades/results.sqlite").read_bytes() == before


@pytest.mark.parametrize("dump", sorted(ROOT.glob("tests/stores/*.sql")), ids=lambda path: path.stem)
def test_a_store_of_each_released_format_opens_whole(desk, dump):
    Path("grades").mkdir()
    with closing(sqlite3.connect("grades/results.sqlite")) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    with open_store(Path("grades"), create=False) as store:
        assert (dump.stem == "format-1") == (store.memory().worksheets == {})
        found = [
            (
                each.sender.student,
                [old.report.points for old in store.history(each)],
                list(store.submission(each.work).files),
            )
            for each in store.attempts()
        ]
    assert found == [("007", [0, 0], ["a.py"]), ("ben@example.org", [0, 0], ["b.py"]), ("007", [0], ["c.py"])]
    assert "another secret" in desk.run("grade", code=2)
    assert "Ran 3 of 3" in desk.run("grade", "--new-secret")
    assert query("PRAGMA user_version") == [(FORMAT,)]
    assert list(desk.rows()) == ["007", "ben@example.org"]
    assert "c.py" in Path("grades/feedback/007/policy_iteration_exact.txt").read_text()
