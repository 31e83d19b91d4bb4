"""Does this call give this value?"""

from typing import Any

import numpy as np

from grader.checks.calls import Call
from grader.checks.test import Test
from grader.checks.values import close, numbers, show
from grader.errors import Wrong

TOLERANCE = 1e-4


def expect_value(test: Test, call: Call, expected: Any, *, tolerance: float = TOLERANCE) -> None:
    """`expect_value(test, Call("discounted_return", [1, 2], 0.5), 2.0)`. Values are compared as by `expect_equal`."""
    with call.shown_on_failure(test):
        expect_equal(call.on_student(test), expected, tolerance=tolerance)


def expect_equal(actual: Any, expected: Any, what: str = "The result", *, tolerance: float = TOLERANCE) -> None:
    """Raises `Wrong` unless the values agree.

    Numbers may come in any of Python's and numpy's types, and sequences as lists, tuples or arrays. The tolerance is
    both relative and absolute, and never lets one whole number pass for another. NaN agrees with nothing.
    """
    if (wanted := _numeric(expected)) is not None:
        _expect_numbers(actual, wanted, what, tolerance)
    elif isinstance(expected, dict):
        if not isinstance(actual, dict) or actual.keys() != expected.keys():
            raise Wrong(f"{what} should be a dictionary with the keys {show(list(expected))}, not {show(actual)}.")
        for key, item in expected.items():
            expect_equal(actual[key], item, f"{what}[{key!r}]", tolerance=tolerance)
    elif isinstance(expected, list | tuple | np.ndarray):
        if not isinstance(actual, list | np.ndarray) or len(actual) != len(expected):
            raise Wrong(f"{what} should have {len(expected)} items, but it is {show(actual)}.")
        for index, item in enumerate(expected):
            expect_equal(actual[index], item, f"{what}[{index}]", tolerance=tolerance)
    elif isinstance(expected, str) or expected is None:
        if not isinstance(actual, str | None) or actual != expected:
            raise Wrong(f"{what} should be {show(expected)}, but it is {show(actual)}.")
    else:
        raise TypeError(f"Expected values are numbers, text, None, sequences or dictionaries, not {type(expected)}.")


def _numeric(value: Any) -> np.ndarray[Any, Any] | None:
    if isinstance(value, tuple) and any(isinstance(item, list | tuple | np.ndarray) for item in value):
        return None  # several results, each with a type of its own
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def _expect_numbers(actual: Any, expected: np.ndarray[Any, Any], what: str, tolerance: float) -> None:
    found = numbers(actual, expected.shape, what)
    agrees = close(found, expected, tolerance)
    if expected.dtype.kind != "f":
        agrees &= np.abs(found - expected) < 0.5
    if agrees.all():
        return
    message = f"{what} should be {_brief(expected)}, but it is {_brief(found)}."
    if expected.size > 1:
        at = tuple(np.argwhere(~agrees)[0].tolist())
        message += f" Entry {', '.join(map(str, at))} should be {_brief(expected[at])}, not {_brief(found[at])}."
    raise Wrong(message)


def _brief(array: Any) -> str:
    text = np.array2string(np.asarray(array), separator=", ", threshold=12, formatter={"float": "{:.8g}".format})
    return " ".join(text.split())
