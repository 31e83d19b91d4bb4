"""Recorded calls of a function, in place of a property and its reference."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from grader.checks.calls import Call
from grader.checks.diagnosis import Mistake, diagnose
from grader.checks.example import expect_equal
from grader.checks.test import Test
from grader.checks.values import close, numbers
from grader.errors import Failure, Wrong


def expect_cases(
    test: Test, cases: Sequence[tuple[Call, Any]], mistakes: Sequence[Mistake[Sequence[Any]]], tolerance: float
) -> None:
    """The simplest cases come first. The model of a mistake is its result in each case."""
    for call, expected in cases:
        try:
            with call.shown_on_failure(test):
                expect_equal(call.on_student(test), expected, tolerance=tolerance)
        except Wrong as wrong:
            with suppress(Failure):
                results = [each.on_student(test) for each, _ in cases]
                wrong.diagnosis = diagnose(mistakes, lambda model, found=results: _explains(model, found, tolerance))  # type: ignore[misc]
            raise


def _explains(modelled: Sequence[Any], results: Sequence[Any], tolerance: float) -> bool:
    for expected, result in zip(modelled, results, strict=True):
        if expected is None:
            return False
        try:
            found = numbers(result, expected.shape, "The result")
        except Wrong:
            return False
        if not (close(found, expected, tolerance) | np.isnan(found) & np.isnan(expected)).all():
            return False
    return True
