"""What a failed test tells a student, in every format."""

import json
from xml.etree import ElementTree

import pytest
from support import RETURNS_TRUE, example, rlgrade

from grader.reports import github, gradescope, render

COUNT_RAISED_LATE = (
    example("bandits/solution.py")
    .replace("        counts[action] += 1\n", "")
    .replace("    return float(total", "        counts[action] += 1\n    return float(total")
)
ONE_COUNT = example("bandits/solution.py").replace("1 / counts[action]", "1 / counts.sum()")
ENDLESS = """
def main():
    steps = 0
    while True:
        try: steps += 1
        except BaseException: pass
"""


def line_of(code, text):
    return next(number for number, line in enumerate(code.splitlines(), start=1) if text in line)


def test_the_line_shows_in_every_format_and_each_cause_once(grade_code, tmp_path):
    report = grade_code("bandits", ONE_COUNT, ["averaging", "constant_step", "all_together"])
    result = report.test_results[0]
    assert result.source and result.source == ONE_COUNT.splitlines()[result.line - 1].strip()
    assert report.test_results[2].diagnosis == result.diagnosis
    [in_json, *_] = json.loads(render(report, "json"))["testResults"]
    assert (in_json["file"], in_json["line"], in_json["cell"]) == ("answer.py", result.line, None)
    texts = {
        "text": render(report, "text"),
        "markdown": render(report, "markdown"),
        "junit": ElementTree.fromstring(render(report, "junit")).find(".//failure").text,
        "gradescope": "\n".join(test["output"] for test in json.loads(gradescope.render(report))["tests"]),
        "github": github.annotations(report, tmp_path),
    }
    for name, text in texts.items():
        parts = result.diagnosis, f"answer.py, line {result.line}", result.source, "Called with", "--test averaging"
        positions = [text.index(part) for part in parts]
        assert positions == sorted(positions), name
        assert text.count(result.diagnosis) == text.count(result.source) == 1, name
    assert f"answer.py,line={result.line}," in texts["github"]


def test_numpys_warning_is_shown_once_with_its_line(grade_code):
    report = grade_code("bandits", COUNT_RAISED_LATE, ["averaging", "initial_values", "other_settings"])
    line = line_of(COUNT_RAISED_LATE, "1 / counts[action]")
    assert render(report, "text").count(f"answer.py, line {line}: RuntimeWarning: divide by zero") == 1
    assert report.test_results[-1].warnings and not report.for_student().test_results[-1].warnings


def test_a_warning_from_inside_a_library_gets_the_students_line(grade_code, make_assignment):
    report = grade_code(make_assignment(RETURNS_TRUE), "import numpy as np\ndef main():\n    return np.mean([])")
    first = report.test_results[0].warnings[0]
    assert (first.text, first.line, first.source) == ("RuntimeWarning: Mean of empty slice", 3, "return np.mean([])")


@pytest.mark.parametrize(
    ("code", "lines", "limit"),
    [(ENDLESS, {4, 5}, "of CPU"), ("import time\ndef main():\n    time.sleep(60)", {3}, "sleep or wait")],
)
def test_a_timeout_gives_its_line_and_the_flags(grade_code, make_assignment, code, lines, limit):
    checks = '@check\ndef ends(test):\n    """Ends."""\n    test.student.main({"episodes": 7})'
    assignment = make_assignment(checks, "[limits]\ncpu_seconds = 0.2\nwall_seconds = 0.6")
    [result] = grade_code(assignment, code.replace("main()", "main(args)")).test_results
    assert result.verdict == "time" and result.line in lines and result.source in result.message
    assert limit in result.message and result.message.endswith("Called with --episodes=7")


def test_the_command_in_a_report_reruns_the_test(tmp_path):
    (tmp_path / "my work.py").write_text(ONE_COUNT, encoding="utf-8")
    first = rlgrade("check", "my work.py", "-a", "bandits", "--test", "averaging", cwd=tmp_path).stdout
    assert "To run this test again: rlgrade check 'my work.py' -a bandits --test averaging\n" in first


def test_what_a_handout_did_not_judge_does_not_read_as_a_success(make_assignment, grade_code):
    checks = """
        @check
        def judged(test): pass
        @check
        def unjudged(test): test.judged = "not"
    """
    text = render(grade_code(make_assignment(checks), "def main(): pass"), "text")
    assert "Points: 10 / 10 at most, with 1 of 2 tests not judged in full" in text
    assert text.count("100%") == text.count("passed") == 1


def test_a_warning_is_shown_without_its_colours(grade_code, make_assignment):
    code = "import warnings\ndef main():\n    warnings.warn('\\x1b[33mWARN: old\\x1b[0m')"
    [warning] = grade_code(make_assignment(RETURNS_TRUE), code).test_results[0].warnings
    assert warning.text == "UserWarning: WARN: old"


def test_the_reason_for_withholding_is_given_once(grade_code):
    code = "import multiprocessing\ndef main(env, args): multiprocessing.Manager()"
    report = grade_code("bandits", code, ["averaging", "constant_step", "other_settings"])
    text = render(report.for_student(), "text")
    assert "averaging, constant_step, other_settings: skipped" in text and text.count("starts a process") == 1
