"""Small made-up classes for an assignment whose score is whatever `main` returns."""

import csv
import io
import zipfile
from pathlib import Path

import pytest
from support import write_tree

from grader.assignment.loading import load_assignment
from grader.cli import main as cli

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

    def rows(self, name="grades.csv"):
        return {row["student"]: row for row in read_csv(f"grades/{name}")}

    def points(self):
        return {student: row["points"] for student, row in self.rows().items()}


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Desk(capsys)
