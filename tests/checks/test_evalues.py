import numpy as np
import pytest

from grader.checks.diagnosis import Mistake, diagnose
from grader.checks.evalues import Tally, refuting, tally
from grader.checks.test import Test
from grader.errors import Diagnosis


def test_the_bound_holds_even_when_one_stops_at_the_worst_moment():
    draws = np.random.default_rng(0).random((300, 400)) < 0.3
    counts = draws.cumsum(axis=1)
    refuted = [any(refuting([Tally("", n, 0.3 * n, row[n - 1])], 0.1) for n in range(10, 401, 10)) for row in counts]
    assert 0 < np.mean(refuted) <= 0.1


@pytest.mark.parametrize("observed", [2400, 3600])
def test_a_rate_that_is_a_fifth_off_is_refuted(observed):
    plain, odd = Tally("plain", 10_000, 3000, 3010), Tally("odd", 10_000, 3000, observed)
    assert refuting([plain], 1e-9) is None
    assert refuting([plain, odd], 1e-9) is odd


def test_settled_trials_are_not_counted():
    assert tally("", np.array([0, 0.5, 1, 0.25]), np.array([False, True, True, False])) == ("", 2, 0.75, 1)


def test_the_decisions_of_all_tests_stay_within_the_budget():
    from grader.assignment.loading import find_assignment

    assignment = find_assignment("bandits")
    test = Test(None, assignment, None, None)
    assert 0.99e-9 < sum(test.spend() for _ in range(1000)) * len(assignment.tests) <= 1e-9


def test_a_mistake_is_named_only_when_it_stands_out():
    def named(*fits):
        return diagnose([Mistake(name, "text", fit) for name, fit in zip("abc", fits, strict=False)], lambda fit: fit)

    assert named(None, 0.0, False) == Diagnosis("b", "text")
    assert named(-20.0, -5.0).name == "b"
    assert named(-6.0, -5.0) is None
    assert named(True, True) is None
    assert named(None, False) is None
