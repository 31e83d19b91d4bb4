"""Settings for a test to play with."""

from grader.checks.test import Test


def odd_value(test: Test, low: float, high: float) -> float:
    """A random value from about `low` to `high` that nobody would hard-code: its third decimal is a 3."""
    return int(test.rng.integers(round(100 * low), round(100 * high)) * 10 + 3) / 1000
