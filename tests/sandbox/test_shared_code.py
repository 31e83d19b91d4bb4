"""A submission is compiled once, and each test behaves as if it had compiled it itself."""

from contextlib import closing

import pytest

from grader.sandbox.launcher import Launcher, Sandbox

TWO_TESTS = '@check\ndef first(test): test.student.call("main")\n@check\ndef second(test): test.student.call("main")'


@pytest.mark.parametrize("portable", ["", "1"])
def test_a_later_test_names_the_line_that_crashed(grade_code, make_assignment, monkeypatch, portable):
    monkeypatch.setenv("RLGRADE_PORTABLE", portable)  # there each test has another folder
    with closing(Launcher(Sandbox(required=False))) as launcher:
        report = grade_code(make_assignment(TWO_TESTS), "def main():\n    1 / 0", launcher=launcher)
    assert [(result.file, result.line) for result in report.test_results] == [("answer.py", 2)] * 2


def test_every_test_shows_the_compilers_warning(grade_code, make_assignment):
    report = grade_code(make_assignment(TWO_TESTS), "def main(x=0):\n    assert x is 1")
    assert ["SyntaxWarning" in result.output + result.message for result in report.test_results] == [True, True]
