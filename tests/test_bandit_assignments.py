"""What the bandit assignments promise, beyond their own accepted and wrong examples."""

import subprocess
import sys

import pytest
from support import example, verdicts

from grader.assignment.catalogue import BUNDLED

NAMES = ["bandits", "bandit_strategies", "nonstationary_bandits", "contextual_bandits"]
LOOP = "    for "  # the first loop of a solution is that of `main`
GREEDY = "int(estimates.argmax())"


def solution(name, *edits):
    code = example(f"{name}/solution.py")
    for old, new in edits:
        assert old in code
        code = code.replace(old, new, 1)
    return code


def failed(report):
    return {name for name, verdict in verdicts(report).items() if verdict != "passed"}


@pytest.mark.parametrize("name", NAMES)
def test_the_template_runs_alone(name):
    subprocess.run([sys.executable, "-I", BUNDLED / name / "template.py", "--episodes=2"], check=True)


@pytest.mark.parametrize("name", NAMES)
def test_resetting_reseeding_and_an_own_coin_are_correct(grade_code, name):
    start = "    env.reset()\n    np.random.seed(3)\n    env.greedy = lambda epsilon: np.random.rand() > epsilon\n"
    assert failed(grade_code(name, solution(name, (LOOP, start + LOOP)))) == set()


@pytest.mark.parametrize(
    ("name", "greedy", "values"),
    [
        ("bandits", "int(np.argmax(estimates))", "estimates"),
        ("bandit_strategies", GREEDY, "estimates"),
        ("nonstationary_bandits", GREEDY, "estimates"),
        ("contextual_bandits", "int(estimates[state].argmax())", "estimates[state]"),
    ],
)
def test_ties_may_be_found_with_isclose(grade_code, name, greedy, values):
    tied = f"np.random.choice(np.flatnonzero(np.isclose({values}, {values}.max())))"
    assert failed(grade_code(name, solution(name, (greedy, tied)))) == set()


@pytest.mark.parametrize(
    ("old", "new", "lost", "diagnosis"),
    [
        ("np.log(step)", "np.log10(step)", {"ucb"}, "ucb_wrong_logarithm"),
        ("estimates / args.temperature", "estimates", {"softmax", "softmax_when_cold"}, "ignores_temperature"),
        ("max(epsilon * args.decay", "min(epsilon * args.decay", {"decaying"}, "epsilon_min_is_a_cap"),
        (
            "preferences +=",
            "preferences -=",
            {"gradient_with_baseline", "gradient_without_baseline"},
            "descends_the_gradient",
        ),
    ],
)
def test_a_broken_strategy_costs_only_its_own_tests(grade_code, old, new, lost, diagnosis):
    report = grade_code("bandit_strategies", solution("bandit_strategies", (old, new)))
    assert failed(report) - {"other_settings"} == lost
    assert {result.diagnosis_name for result in report.test_results} == {diagnosis, None}
    assert 0 < report.points < report.max_points


def test_estimates_of_the_wrong_shape_are_explained(grade_code):
    code = solution("contextual_bandits", ("return estimates", "return estimates.T"))
    message = grade_code("contextual_bandits", code, ["averaging"]).test_results[0].message
    assert "should be 3 × 4 numbers, but it has the shape (4, 3)" in message
