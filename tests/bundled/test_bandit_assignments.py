"""What the bandit assignments promise, beyond their own accepted and wrong examples."""

import subprocess
import sys

import numpy as np
import pytest
from support import example, verdicts

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from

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


def test_a_mistake_that_does_not_show_again_is_not_named(grade_code):
    coin = "env.greedy(args.epsilon * (1 if args.bandits == 4 else 0.75))"  # right only in the confirming calls
    report = grade_code("bandits", solution("bandits", ("env.greedy(args.epsilon)", coin)), ["exploration"])
    assert (report.test_results[0].verdict, report.test_results[0].diagnosis) == ("wrong", None)


@pytest.mark.parametrize("walk", [0, 0.1])
@pytest.mark.parametrize("states", [1, 3])
def test_the_judge_recomputes_the_rewards_that_the_student_saw(walk, states):
    with importing_from(BUNDLED / "bandits"):
        from _bandits.driver import _for_the_student
        from _bandits.environment import MultiArmedBandits
        from _bandits.problem import Bandit
    bandit = Bandit(arms=4, steps=50, seed=3, trend=-1, walk=walk, states=states)
    env, actions = MultiArmedBandits(_for_the_student(bandit), 0.1), np.arange(50) % 4
    env.reset()
    assert [env.step(action) for action in actions] == bandit.rewards(actions, resets=1).tolist()
