"""What becomes of an instructor's own tests in a default handout."""

import lzma

import pytest
from support import verdicts, write_tree

from grader.assignment.loading import find_assignment
from grader.authoring.packing.filling import write_files
from grader.authoring.packing.handout import make_handout
from grader.cli.main import run
from grader.errors import CannotGrade

CHECKS = """
    from grader.api import Call, expect_value

    def oracle(x):
        return 8128 * x

    @check
    def exact(test):
        return bool(close(test.student.call("scaled", 0.5), oracle(0.5)))

    @check
    def any_shares(test):
        shares = numbers(test.student.call("shares"), (3,), "The shares")
        return bool(close(shares.sum(), 1))

    @check
    def any_small(test):
        return 0 <= test.student.call("small") < 5

    @check
    def either(test):
        try:
            expect_value(test, Call("first_index"), 0)
        except Wrong:
            expect_value(test, Call("first_index"), 1)

    @check
    def unseen(test):
        expect_value(test, Call("scaled", 496.5), oracle(496.5))
"""
PYTEST_FILE = """
import pytest

def test_roughly(student):
    assert student.scaled(0.001) == pytest.approx(8.128, abs=0.2)

def test_refuses(student):
    with pytest.raises(ValueError):
        student.scaled(-1)

def test_counts(student):
    counter = student.Counter()
    counter.add()
    assert counter.add() == 2
"""
SOLUTION = """
def scaled(x):
    if x < 0:
        raise ValueError(x)
    return 8128 * x
def shares(): return [0.2, 0.3, 0.5]
def small(): return 2
def first_index(): return 0
class Counter:
    count = 0
    def add(self):
        self.count += 1
        return self.count
def main(): pass
"""


@pytest.fixture
def source(make_assignment):
    folder = make_assignment(CHECKS, "tests.unseen.hidden = true", solution=SOLUTION, template="def main(): pass")
    return write_tree(folder, {"task.md": "Do it.", "test_more.py": PYTEST_FILE})


def test_own_tests_become_data_that_passes_every_right_answer(tmp_path, source, grade_code):
    handout = make_handout(find_assignment(str(source)))
    write_files(tmp_path, handout.files)
    shipped = b"".join(path.read_bytes() for path in tmp_path.glob(".rlgrade/trial/*"))
    shipped += lzma.decompress(handout.recording.content)
    assert [word for word in (b"8128 *", b"oracle", b"unseen", b"496.5") if word in shipped] == []

    def failed(*changes):
        code = SOLUTION
        for old, new in changes:
            code = code.replace(old, new)
        report = grade_code(tmp_path / ".rlgrade/trial", code)
        assert report.unrecorded_tests == ("any_shares",)
        return {name for name, verdict in verdicts(report).items() if verdict != "passed"}

    also_right = ("0.2, 0.3, 0.5", "0.6, 0.4, 0"), ("return 2", "return 4"), ("return 0", "return 1")
    assert failed(*also_right) == set()
    assert failed(("8128", "8200")) == {"exact"}
    wrong = ("8128", "4000"), ("x < 0", "False"), ("return 2", "return 7"), ("return 0", "return 2"), ("+= 1", "= 1")
    assert failed(*wrong) == {"exact", "roughly", "refuses", "any_small", "either", "counts"}


def test_the_preview_shows_what_is_caught_missed_and_left_out(tmp_path, source, capsys):
    wrong = {"wrong/scale.py": SOLUTION.replace("8128", "3"), "wrong/sum.py": SOLUTION.replace("0.5]", "0.1]")}
    assert run(["handout", str(write_tree(source, wrong)), "--preview", "--jobs=1"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for text in ("Left out: any_shares", "wrong/scale.py caught", "wrong/sum.py MISSED", "catches 2 of 3"):
        assert text in printed


def test_a_handout_that_fails_an_accepted_example_is_not_written(tmp_path, make_assignment, capsys):
    checks = "@check\ndef path(test):\n    return test.student.call('main') in ('up, left', 'left, up')"
    programs = {"solution": "def main(): return 'up, left'", "accepted__other": "def main(): return 'left, up'"}
    source = write_tree(make_assignment(checks, template="def main(): pass", **programs), {"task.md": "Go."})
    assert run(["handout", str(source), "--out", str(tmp_path / "out"), "--jobs=1"]) == 1
    assert "It fails right work: accepted/other.py" in capsys.readouterr().out and not (tmp_path / "out").exists()


def test_a_handout_without_any_test_is_refused(make_assignment):
    checks = "@check\ndef positive(test):\n    return test.student.call('main') > 0.0"
    source = make_assignment(checks, template="", solution="def main(): return 0.5")
    with pytest.raises(CannotGrade, match="No public test of trial can be recorded"):
        make_handout(find_assignment(str(write_tree(source, {"task.md": "Go."}))))
