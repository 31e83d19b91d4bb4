import shutil

import numpy as np
import pytest
from support import example

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from
from reference.averages import incremental_mean, recency_weights

REWARDS = [3.0, -1.0, 4.0, 1.5]


def test_the_incremental_mean_is_the_mean():
    assert incremental_mean(np.mean(REWARDS[:-1]), REWARDS[-1], 4) == pytest.approx(np.mean(REWARDS))


@pytest.mark.parametrize("step_size", [0.1, 0.5, 1])
def test_recency_weights_give_what_constant_steps_do(step_size):
    estimate = 7.0
    for reward in REWARDS:
        estimate += step_size * (reward - estimate)
    assert recency_weights(step_size, 4) @ [7.0, *REWARDS] == pytest.approx(estimate)


def test_a_missing_or_endless_function_costs_only_its_own_point(grade_code, tmp_path):
    folder = shutil.copytree(BUNDLED / "rl_basics", tmp_path / "rl_basics")
    spec = folder / "assignment.toml"
    spec.write_text(spec.read_text().replace("cpu_seconds = 4", "cpu_seconds = 1"))
    code = (folder / "solution.py").read_text(encoding="utf-8").replace("def discounted_return(", "def other(")
    report = grade_code(folder, code + "\ndef recency_weights(step_size, count):\n    while count < 13: pass\n")
    assert {result.test_name: result.verdict for result in report.test_results if not result.score} == {
        "discounted_return": "crashed",
        "discounted_return_hidden": "crashed",
        "recency_weights": "time",
        "recency_weights_hidden": "wrong",
    }
    assert report.points == 5


# Each mistake without a file in wrong/: the test that meets it, and the change to the solution that makes it.
EDITS = {
    "ignores_gamma": ("discounted_return", "reward + gamma * total", "reward + total"),
    "last_reward_skipped": ("discounted_return", "reversed(rewards)", "reversed(rewards[:-1])"),
    "halfway_step": ("incremental_mean", "(reward - mean) / count", "(reward - mean) / 2"),
    "old_mean_not_subtracted": ("incremental_mean", "(reward - mean) / count", "reward / count"),
    "initial_weight_missing": ("recency_weights", "[(1 - step_size) ** count, *rewards]", "rewards"),
    "exponent_too_high": ("recency_weights", "(count - i)", "(count - i + 1)"),
    "step_size_swapped": ("recency_weights", "    rewards = [", "    step_size = 1 - step_size\n    rewards = ["),
    "epsilon_inverted": ("sample_epsilon_greedy", "rng.random() < epsilon", "rng.random() > epsilon"),
}


@pytest.mark.parametrize("name", EDITS)
def test_a_mistake_is_named(grade_code, name):
    test, right, wrong = EDITS[name]
    [result] = grade_code("rl_basics", example("rl_basics/solution.py").replace(right, wrong), [test]).test_results
    assert (result.verdict, result.diagnosis_name) == ("wrong", name)


def test_every_mistake_has_an_example_or_a_test():
    with importing_from(BUNDLED / "rl_basics"):
        import mistakes
    named = {each.name for value in vars(mistakes).values() if isinstance(value, list) for each in value}
    assert named - {path.stem for path in (BUNDLED / "rl_basics/wrong").glob("*.py")} == set(EDITS)
