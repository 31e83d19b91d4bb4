"""Bandits and settings that bring mistakes out."""

from typing import Any

from grader.checks.test import Test

# Equal arms whose rewards keep falling stay neck and neck, so the slightest error in an estimate changes a choice.
CLOSE_RACE: dict[str, Any] = {"spread": 0.0, "noise": 0.15, "mean": -0.2, "trend": -0.7}
# One arm is far ahead. After the warm-up, even faulty estimates agree on which it is.
CLEAR_LEAD: dict[str, Any] = {"spread": 0.1, "noise": 0.1, "lead": 3, "warm_up": 150}


def unusual(test: Test, low: float, high: float) -> float:
    """A value that nobody would hard-code."""
    return round(round(test.rng.uniform(low, high), 2) + 0.003, 3)
