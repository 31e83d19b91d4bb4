"""What the examples of the four notebook assignments do not show: partial credit, schedules, and the helper modules."""

import json
import os
import subprocess
import sys

import pytest
from support import example, verdicts

from grader.assignment.catalogue import BUNDLED


def changed(name, old, new):
    code = example(f"{name}/solution.py")
    assert old in code
    return code.replace(old, new)


@pytest.mark.parametrize(
    ("name", "old", "new", "lost"),
    [
        ("bandit_agents", "values = np.asarray(q_values)", "raise NotImplementedError", ["argmax_best", "argmax_ties"]),
        ("bandit_agents", "self.step_size * (", "None * (", ["constant_step_estimates", "constant_step_choices"]),
        (
            "td_agents",
            "return self.q[state].max()\n",
            "return self.q[state].max() / self.discount if self.discount else 0\n",
            ["updates[q_learning]"],
        ),
        ("td_control", "def q_learning", "def not_yet", ["updates[q_learning]", "choices[q_learning]"]),
        ("mc_methods", "counts[state, action] += 1", "pass", ["prediction"]),
    ],
)
def test_one_faulty_part_costs_only_its_own_tests(grade_code, name, old, new, lost):
    report = grade_code(name, changed(name, old, new))
    assert [test for test, verdict in verdicts(report).items() if verdict != "passed"] == lost


@pytest.mark.parametrize("epsilon", ["0.0", "1.0", "0.9 if episode % 2 else 0.01", "np.random.random()"])
def test_expected_sarsa_passes_under_any_schedule(grade_code, epsilon):
    tests = "updates[expected_sarsa]", "choices[expected_sarsa]"
    report = grade_code("td_control", changed("td_control", "1 / episode", epsilon), tests)
    assert set(verdicts(report).values()) == {"passed"}


@pytest.mark.parametrize(("name", "test"), [("td_control", "updates[sarsa]"), ("mc_methods", "control_values")])
def test_a_notebook_may_have_moved_to_gymnasium(grade_code, name, test):
    code = changed(name, "env.reset()", "env.reset()[0]").replace("done, _ =", "done, _, _ =")
    assert verdicts(grade_code(name, code, [test])) == {test: "passed"}


def test_code_that_goes_through_all_states_on_every_step_gets_few_of_them(grade_code):
    step = "            action = choose(Q[state], epsilon)\n"
    code = changed("td_control", step, "            [np.argmax(Q[s]) + np.ones(4) for s in range(env.nS)]\n" + step)
    assert verdicts(grade_code("td_control", code, ["updates[expected_sarsa]"])) == {
        "updates[expected_sarsa]": "passed"
    }


def test_a_function_may_return_its_scores_too(grade_code):
    report = grade_code("td_control", changed("td_control", "return Q", "return Q, [1, 2]"), ["updates[sarsa]"])
    assert verdicts(report) == {"updates[sarsa]": "passed"}


@pytest.mark.parametrize(
    ("name", "experiment"),
    [
        ("bandit_agents", "mean_rewards(EpsilonGreedyAgent, 20, 200, epsilon=0.1)[-50:].mean() > 0.8"),
        ("td_agents", "mean_returns(ExpectedSarsaAgent, 1, 150)[-50:].mean() > -40"),
    ],
)
def test_the_solution_learns_in_the_templates_experiment(name, experiment):
    cells = ["".join(cell["source"]) for cell in json.loads(example(f"{name}/template.ipynb"))["cells"]]
    imports = cells[1].replace("import matplotlib.pyplot as plt", "")
    definition = cells[-1].partition("plt.plot")[0]
    code = "\n".join([imports, example(f"{name}/solution.py"), definition, "np.random.seed(0)", f"assert {experiment}"])
    path = os.pathsep.join(str(BUNDLED / folder / "helpers") for folder in (name, "_rl_glue"))
    subprocess.run([sys.executable, "-B", "-c", code], env=os.environ | {"PYTHONPATH": path}, check=True)
