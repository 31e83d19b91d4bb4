"""An instructor's ordinary pytest files, as the tests of an assignment."""

import textwrap

import pytest
from support import verdicts

from grader.assignment.loading import find_assignment
from grader.errors import CannotGrade


@pytest.fixture
def with_tests(make_assignment):
    def make(tests, toml="", **files):
        return make_assignment("", toml, test_it="import pytest\n" + textwrap.dedent(tests), **files)

    return make


MARKED = """
    @pytest.mark.points(3)
    def test_doubles(student):
        '''Doubles a number.'''
        assert student.main(2) == 4

    @pytest.mark.hidden
    def test_large_numbers(student):
        assert student.main(x=7319) == 14638

    @pytest.mark.points(0.5)
    @pytest.mark.parametrize("x", [0, 1])
    def test_small(student, x):
        assert student.main(x) == 2 * x
"""


def test_markers_give_weights_and_hide_tests(with_tests, grade_code):
    report = grade_code(with_tests(MARKED), "def main(x): return x * x")
    assert verdicts(report) == {
        "doubles": "passed",
        "large_numbers": "wrong",
        "small[0]": "passed",
        "small[1]": "wrong",
    }
    assert report.points == 7
    assert [result.title for result in report.test_results[:2]] == ["Doubles a number", "Large numbers"]
    assert "assert 53567761 == 14638" in report.test_results[1].message
    assert "14638" not in str(report.for_student())


def test_assignment_toml_overrides_markers_of_a_function_or_of_one_case(with_tests):
    toml = """
        [tests]
        "small[1]" = { weight = 5 }
        small = { weight = 2, hidden = true }
        large_numbers = { hidden = false }
    """
    assignment = find_assignment(str(with_tests(MARKED, toml)))
    assert [case.settings.weight for case in assignment.tests.values()] == [3, 1, 2, 5]
    assert assignment.public_tests == ("doubles", "large_numbers")


def test_the_students_code_runs_in_another_process(with_tests, grade_code):
    tests = """
        import os
        def test_apart(student, expected):
            assert student.main() != os.getpid() == expected
    """
    conftest = "import os, pytest\n@pytest.fixture\ndef expected(): return os.getpid()"
    assert grade_code(with_tests(tests, conftest=conftest), "import os\ndef main(): return os.getpid()").points == 10


def test_the_grading_fixture_opens_the_api(with_tests, grade_code):
    tests = """
        from grader.api import Call
        from grader.api import expect_value
        def test_one(grading):
            expect_value(grading, Call("main", grading.options["size"]), 6)
    """
    [result] = grade_code(with_tests(tests, "options.size = 3"), "def main(x): return x").test_results
    assert (result.verdict, result.message) == ("wrong", "The result should be 6, but it is 3.\nCalled as main(3)")


def test_a_test_that_does_not_run_withholds_the_grade(with_tests, grade_code):
    tests = """
        def test_runs(): pass
        @pytest.mark.skipif(True, reason="needs a GPU")
        def test_marked(): pass
        def test_skips(): pytest.importorskip("made_up_package")
        def test_gives_up(): pytest.xfail()
        def test_exits(): pytest.exit("enough", returncode=0)
    """
    report = grade_code(with_tests(tests), "def main(): pass")
    assert list(verdicts(report).values()) == ["passed", *["grader_error"] * 4]
    assert report.points is None
    assert "needs a GPU" in report.test_results[1].message and "made_up_package" in report.test_results[2].message


@pytest.mark.parametrize(("result", "verdict"), [(1, "passed"), (2, "wrong")])
def test_a_test_that_is_expected_to_fail_judges_as_any_other(with_tests, grade_code, result, verdict):
    folder = with_tests("@pytest.mark.xfail(strict=True)\ndef test_one(student): assert student.main() == 1")
    assert verdicts(grade_code(folder, f"def main(): return {result}")) == {"one": verdict}


def test_an_exception_that_an_odd_result_causes_is_a_wrong_answer(with_tests, grade_code):
    folder = with_tests("def test_one(grading): assert grading.student.call('main').real == 1")
    assert verdicts(grade_code(folder, "def main(): pass")) == {"one": "wrong"}


def test_a_test_that_is_no_longer_collected_withholds_the_grade(with_tests, grade_code):
    folder = with_tests("def test_one(): pass\ndef test_two(): pass")
    find_assignment(str(folder))
    (folder / "test_it.py").write_text("def test_one(): pass")
    assert verdicts(grade_code(folder, "def main(): pass")) == {"one": "passed", "two": "grader_error"}


@pytest.mark.parametrize("escape", ["pytest.skip()", "pytest.xfail()", "pytest.exit('', 0)", "raise unittest.SkipTest"])
def test_a_student_cannot_skip_a_test(with_tests, grade_code, escape):
    folder = with_tests("def test_one(student): student.main()")
    report = grade_code(folder, f"import pytest, unittest\ndef main():\n    {escape}")
    [result] = report.test_results
    assert (result.verdict, result.line, report.points, report.max_points) == ("crashed", 3, 0, 10)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("def main(): raise ValueError", "passed"),
        ("class Mine(ValueError): pass\ndef main(): raise Mine", "passed"),
        ("def main(): raise KeyError", "crashed"),
        ("def main(): pass", "wrong"),
    ],
)
def test_pytest_raises_sees_the_students_exception(with_tests, grade_code, code, verdict):
    folder = with_tests("def test_one(student):\n    with pytest.raises(ValueError):\n        student.main()")
    assert verdicts(grade_code(folder, code)) == {"one": verdict}


@pytest.mark.parametrize("answer", ["[[1, 2]]", "((1, 2),)", "np.array([[1, 2]])", "[np.float32([1, 2])]"])
def test_any_kind_of_sequence_equals_a_list(with_tests, grade_code, answer):
    folder = with_tests("def test_one(student): assert student.main() == [[1, 2]]")
    assert grade_code(folder, f"import numpy as np\ndef main(): return {answer}").points == 10


def test_the_timeout_marker_limits_the_student_in_that_test_alone(with_tests, grade_code):
    tests = "@pytest.mark.timeout(0.3)\ndef test_loops(student): student.main()\ndef test_other(student): pass"
    report = grade_code(with_tests(tests, "[limits]\nwall_seconds = 20"), "def main():\n    while True: pass")
    assert [(result.verdict, result.cpu_time_limit) for result in report.test_results] == [
        ("time", 0.3),
        ("passed", 10),
    ]


@pytest.mark.parametrize(
    ("tests", "toml", "cause"),
    [
        ("def test_one(student): studnet.main()", "", "test_it.py, line 2: NameError"),
        ("def test_one(student): rewards = [1, 2][2]; student.main(rewards)", "", "line 2: IndexError"),
        ("def test_one(student): assert student.main() == pytest.aprox(1)", "", "line 2: AttributeError"),
        ("def test_one(studnet): pass", "", "fixture 'studnet'"),
        ("@pytest.fixture\ndef data(): 1 / 0\ndef test_one(data): pass", "", "line 3: ZeroDivisionError"),
        ("import time\ndef test_one(): time.sleep(20)", "[limits]\nwall_seconds = 0.1", "The test itself hangs"),
    ],
)
def test_a_bug_in_the_test_withholds_the_grade(with_tests, grade_code, tests, toml, cause):
    report = grade_code(with_tests(tests, toml), "def main(): pass")
    assert report.points is None
    assert cause in report.test_results[0].message


def test_random_inputs_follow_the_secret(with_tests, grade_code):
    folder = with_tests("import random, numpy\ndef test_one(): pytest.fail(f'{random.random()} {numpy.random.rand()}')")
    first, again, other = (grade_code(folder, "def main(): pass", secret=s).test_results[0].message for s in "aab")
    assert first == again != other


@pytest.mark.parametrize(
    ("tests", "files", "cause"),
    [
        ("def tset_one(): pass", {}, "finds no test"),
        ("def test_one(:\n    pass", {}, "test_it.py, line 2: SyntaxError"),
        ("from grader.api import Wrnog", {}, "test_it.py, line 2: .* Did you mean 'Wrong'"),
        ("@pytest.mark.point(2)\ndef test_one(): pass", {}, "no marker 'point'. Did you mean 'points'"),
        ("@pytest.mark.points('two')\ndef test_one(): pass", {}, "the markers of 'one': Expected a number"),
        ("pytest.skip(allow_module_level=True)", {}, "the whole file is skipped"),
        ("def test_one(): pass\ndef test_one(): pass", {}, "line 3: line 2 already has a test 'test_one'"),
        ("def test_one(): pass", {"conftest": "1 / 0"}, "(?s)conftest.py:1.*ZeroDivisionError"),
        ("def test_one(): pass", {"more_test": "def test_one(): pass"}, "both have a test 'one'"),
        ("from hypothesis import given, strategies as s\n@given(s.none())\ndef test_one(x): pass", {}, "`for_all`"),
    ],
)
def test_a_file_that_cannot_be_collected_is_refused(with_tests, tests, files, cause):
    with pytest.raises(CannotGrade, match=cause):
        find_assignment(str(with_tests(tests, **files)))
