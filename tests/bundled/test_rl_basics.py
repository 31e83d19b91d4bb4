import shutil

import numpy as np
import pytest

from grader.assignment.catalogue import BUNDLED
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
