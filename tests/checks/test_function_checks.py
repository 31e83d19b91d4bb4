"""Examples and properties, as an instructor's checks.py uses them."""

import importlib
import math

import numpy as np
import pytest

from grader.checks.calls import source
from grader.checks.example import expect_equal
from grader.checks.property import MAX_SHRINKING_CALLS
from grader.errors import Wrong
from grader.sandbox.wire import Opaque

IMPORTS = """
import numpy as np
from hypothesis import strategies as st
from grader.checks.calls import Call
from grader.checks.example import expect_value
from grader.checks.property import agrees_with
from grader.checks.property import for_all
"""
LARGEST = 'Mistake("largest", "Add them.", lambda x: max([0, *x]))'
SUMS = f'agrees_with(test, "f", [st.lists(st.integers(0, 1000))], sum, [{LARGEST}])'


@pytest.fixture
def judge(make_assignment, grade_code):
    def run(body, code, limits=""):
        folder = make_assignment(f"{IMPORTS}\n@check\ndef only(test):\n    {body}\n", f'entry = "f"\n{limits}')
        return grade_code(folder, code).test_results[0]

    return run


@pytest.mark.parametrize("actual", [3, 3.0, np.int64(3), np.float32(3), [3], np.array([3.0])])
def test_a_number_is_the_same_in_any_type(actual):
    expect_equal(actual, 3)


def test_mixed_results_are_compared_part_by_part():
    expect_equal([np.array([1, 2]), "up", {"a": 0.1}, None], ([1.0, 2.0], "up", {"a": np.float32(0.1)}, None))


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (math.nan, 1.0),
        (math.nan, math.nan),
        (100_001, 100_000),
        ("3", 3),
        (None, 0),
        (1, [1, 1]),
        ([[1], [1, 2]], [1, 2]),
        (Opaque("map"), [1, 2]),
        (np.array([1, 2]), "up"),
        ({"b": 1}, {"a": 1}),
        ("ab", ["a", "b"]),
    ],
)
def test_different_values_are_wrong(actual, expected):
    with pytest.raises(Wrong):
        expect_equal(actual, expected)


@pytest.mark.parametrize(
    "value",
    [
        0.1 + 0.2,
        -math.inf,
        (1,),
        {"a": [math.nan]},
        np.float32(0.1),
        np.True_,
        np.zeros((0, 3), int),
        np.eye(2, dtype="f"),
    ],
)
def test_source_gives_the_value_back(value):
    assert repr(eval(source(value), {"np": np})) == repr(value)


def test_overwriting_an_input_harms_nothing(judge):
    body = 'x = np.ones(2); [expect_value(test, Call("f", x), x * 2) for _ in range(2)]'
    assert judge(body, "def f(x):\n    x *= 2\n    return x").verdict == "passed"


def test_a_failed_example_shows_the_call(judge):
    result = judge('expect_value(test, Call("f", [1, 2], by=0.5), 1.5)', "def f(x, by): return 3")
    assert result.message == "The result should be 1.5, but it is 3.\nCalled as f([1, 2], by=0.5)"


def test_a_counter_example_is_shrunk_and_its_mistake_named(judge):
    result = judge(SUMS, "def f(x): return max(x, default=0)")
    assert result.message.endswith("Called as f([1, 1])")
    assert (result.verdict, result.diagnosis_name) == ("wrong", "largest")


def test_a_mistake_that_fits_only_the_counter_example_is_not_named(judge):
    result = judge(SUMS, "def f(x): return sum(set(x))")
    assert (result.verdict, result.diagnosis_name) == ("wrong", None)


def test_an_exception_is_shrunk_too(judge):
    result = judge(SUMS, "def f(x):\n    assert len(x) < 3\n    return sum(x)")
    assert result.verdict == "crashed"
    assert "line 2" in result.message and result.message.endswith("Called as f([0, 0, 0])")


@pytest.mark.parametrize(("ending", "verdict"), [("os._exit(3)", "crashed"), ("while True: pass", "time")])
def test_a_process_that_is_gone_ends_the_test_at_once(judge, ending, verdict):
    result = judge(SUMS, f"import os\ndef f(x):\n    if x:\n        {ending}\n    return 0", "limits.cpu_seconds = 0.3")
    assert result.verdict == verdict
    assert result.message.count("Called as f([") == 1


def test_an_answer_that_changes_is_wrong_and_no_grader_error(judge):
    code = "calls = []\ndef f(x):\n    calls.append(x)\n    return sum(x) + (len(calls) == 9)"
    assert judge(SUMS, code).verdict == "wrong"


def test_shrinking_is_bounded(judge):
    body = 'for_all(test, "f", [st.lists(st.floats(), min_size=40)], lambda result, x: len(set(x)) < 20)'
    code = "calls = []\ndef f(x):\n    calls.append(x)\n    assert len(calls) <= %d"
    assert judge(body, code % (50 + MAX_SHRINKING_CALLS)).verdict == "wrong"


def test_a_faulty_reference_is_a_grader_error(judge):
    assert judge('agrees_with(test, "f", [st.just(0)], lambda x: 1 / x)', "def f(x): return 0").score is None


def test_inputs_do_not_depend_on_imported_modules_and_no_folder_is_left(judge, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hypothesis.configuration.__hypothesis_home_directory", tmp_path / ".hypothesis")
    body = 'for_all(test, "f", [st.integers(), st.text(max_size=2)], lambda r, *x: test.note(ascii(x)), examples=80)'
    before = judge(body, "def f(*x): pass").message
    (tmp_path / "many_literals.py").write_text(f"NUMBERS = {list(range(7001, 9000))}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("many_literals")
    assert judge(body, "def f(*x): pass").message == before != ""
    assert not (tmp_path / ".hypothesis").exists()
