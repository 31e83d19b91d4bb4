"""Worked examples of ReCodEx's scoring, and the edges around them."""

from datetime import UTC, datetime, timedelta

import pytest

from grader.assignment.calculators import expression, uniform, weighted
from grader.assignment.points import Deadlines, points_for

FIRST = datetime(2026, 10, 1, tzinfo=UTC)
SECOND = FIRST + timedelta(days=6)
DAY, TICK = timedelta(days=1), timedelta(seconds=1)


def test_points_round_down():
    assert points_for(uniform({"a": 1, "b": 1, "c": 0}), 10) == 6


def test_a_product_just_below_a_whole_number_counts_as_it():
    assert points_for(0.29, 100) == 29


def test_a_score_at_the_threshold_counts():
    score = weighted({"a": 1, "b": 0.5, "c": 0}, {"a": 100, "b": 200, "c": 100})
    assert (score, points_for(score, 7, 50), points_for(score, 7, 51)) == (0.5, 3, 0)


def test_rounding_never_costs_a_threshold():
    assert points_for(uniform({"a": 0.7, "b": 0.1}), 10, 40) == 4
    assert points_for(weighted({"a": 1, "b": 1, "c": 0}, {"a": 0.1, "b": 0.7, "c": 0.2}), 10, 80) == 8
    assert points_for(expression({"a": 1, "b": 1 / 3}, "0.1 * a + 2.1 * b"), 10, 80) == 8
    for percent in range(1, 100):
        score = weighted({"a": 1, "b": 0}, {"a": percent * 0.01, "b": (100 - percent) * 0.01})
        assert points_for(score, 100, percent) == percent


def test_the_threshold_has_no_tolerance():
    assert points_for(0.8 - 1e-11, 10, 80) == 0


def test_nothing_clamps_implicitly():
    assert points_for(expression({"a": 1}, "sum(a, 0.2)"), 10) == 12
    assert points_for(expression({"a": 1}, "clamp(sum(a, 0.2))"), 10) == 10


def test_exactly_at_a_deadline_the_next_rule_applies():
    deadlines = Deadlines(FIRST, 10, SECOND, 4)
    assert [points_for(0.9, deadlines.maximum_at(time)) for time in (FIRST - TICK, FIRST, SECOND)] == [9, 3, 0]


def test_interpolation_rounds_the_loss_up():
    deadlines = Deadlines(FIRST, 10, SECOND, 4, interpolate=True)
    times = FIRST, FIRST + TICK, FIRST + DAY, FIRST + DAY + TICK, FIRST + 3 * DAY
    assert [deadlines.maximum_at(time) for time in times] == [10, 9, 9, 8, 7]


def test_ten_tenths_are_exactly_one():
    names = "abcdefghij"
    assert weighted(dict.fromkeys(names, 1.0), dict.fromkeys(names, 0.1)) == 1
    assert expression(dict.fromkeys(names, 0.1), f"sum({', '.join(names)})") == 1


def test_no_tests_or_no_weight_scores_zero():
    assert (uniform({}), weighted({"a": 1}, {})) == (0, 0)


@pytest.mark.parametrize(
    ("formula", "value"),
    [("avg(a, b)", 0.75), ("mul(a, b, 2)", 1), ("min(a, b) + max(a, b)", 1.5), ("div(a, 0)", 0), ("-sub(b, a)", 0.5)],
)
def test_formulas(formula, value):
    assert expression({"a": 1, "b": 0.5}, formula) == value


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("avg(alpah)", "mean 'alpha'"),
        ("mean(alpha)", "no function"),
        ("neg(1, 2)", "takes 1"),
        ("1 +", "cannot be read"),
    ],
)
def test_a_bad_formula_names_the_cause(formula, cause):
    with pytest.raises(ValueError, match=cause):
        expression({"alpha": 1}, formula)
