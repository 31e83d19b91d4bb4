"""Small made-up classes for an assignment whose score is whatever `main` returns."""

import csv
import io
import re
import shutil
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from support import write_tree

from grader.assignment.loading import load_assignment
from grader.cli import main as cli
from grader.grading.examination import result_of
from grader.grading.job import Outcome

SCORE_CHECKS = '''from grader.api import *
@check
def scores(test):
    """Returns its own score."""
    return test.student.call("main")
'''
ADA, BEN, CLEO = (f"0000000{n}-aaaa-4bbb-8ccc-dddddddddddd" for n in (1, 2, 3))


def scoring(points, comment=""):
    """A file that earns so many of 10 points."""
    return f"# {comment}\ndef main(): return {points} / 10\n"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


class Desk:
    """An instructor's working folder, with the assignment `quiz` in it."""

    def __init__(self, capsys):
        self._capsys = capsys
        self.write({"quiz/assignment.toml": 'title = "Quiz"\npoints = 10', "quiz/checks.py": SCORE_CHECKS})

    def write(self, files):
        write_tree(Path(), files)

    def run(self, *arguments, code=0):
        load_assignment.cache_clear()  # as in a new process
        ended = cli.run(arguments)
        printed = self._capsys.readouterr()
        assert ended == code, printed
        return printed.err if code == 2 and "rlgrade:" in printed.err else printed.out

    def grade(self, files, *options, code=0):
        """Grades a zip of these files, and keeps what was printed."""
        self.write({"download.zip": zipped(files)})
        self.printed = self.run("grade", "download.zip", "-a", "quiz", "--jobs=1", *options, code=code)
        return self.points() if code == 0 else self.printed

    def copy_of_quiz(self, name):
        return shutil.copytree("quiz", name)

    def rows(self, name="grades.csv"):
        return {row["student"]: row for row in read_csv(f"grades/{name}")}

    def points(self):
        return {student: row["points"] for student, row in self.rows().items()}


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Desk(capsys)


@pytest.fixture
def without_running_code(monkeypatch):
    """For tests of what happens to results. No code runs: the score is read from a file that `scoring` made."""
    monkeypatch.setattr("grader.classroom.running.Machines.run", _read_scores)
    monkeypatch.setattr("grader.cli.main.head_start", nullcontext)


def _read_scores(_machines, orders):
    for position, order in enumerate(orders):
        files = order.read().files
        scores = {
            name: int(found[1]) / 10 for name in files if (found := re.search(rb"return (\d+) / 10", files[name]))
        }
        cases = order.assignment.tests.values()
        if len(scores) == 1:
            [(name, score)] = scores.items()
            score /= 2 if "0.5 *" in order.assignment.file("checks.py").read_text() else 1
            results = (result_of(case, "passed" if score == 1 else "wrong", score, "") for case in cases)
            yield position, [Outcome(result, True, graded_file=name) for result in results]
        else:
            unclear = result_of(next(iter(cases)), "skipped", None, "It is unclear which file to grade.")
            yield position, [Outcome(unclear, True, load_failed=True)]


def course(more="", first="", **sheets):
    """The files of a course with `quiz` in it. `more` goes into that assignment's table."""
    listed = "".join(f'{name} = "{name}.csv"\n' for name in sheets)
    settings = f'time_zone = "UTC"\n{first}\n[assignments.quiz]\n{more}\n[sheets]\n{listed}'
    return {"course.toml": settings} | {f"{name}.csv": text for name, text in sheets.items()}


def gradescope(*submissions):
    """An export. Each submission is a name, an id, an address, the points that it earns, and perhaps a time."""
    files, records = {}, []
    for number, (name, sid, email, points, *time) in enumerate(submissions):
        files[f"submission_{number}/a.py"] = scoring(points)
        records.append(
            f"submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: '{sid}'\n    :email: {email}"
        )
        records += [f"  :created_at: {each} Z" for each in time]
    return files | {"submission_metadata.yml": "\n".join(records)}
