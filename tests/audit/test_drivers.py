"""The drivers for a class and for a function, free settings, and the examples in their docs."""

import argparse
import re

import numpy as np
import pytest
from support import ROOT, verdicts

from grader.assignment.loading import find_assignment
from grader.audit.dictionaries import table_from
from grader.authoring.verification import verify
from grader.cli import new
from grader.errors import Wrong

SCAFFOLDS = ROOT / "grader/authoring/scaffold"
DRIVERS_PAGE = (ROOT / "docs/drivers.md").read_text(encoding="utf-8")
FREE_PAGE = (ROOT / "docs/free-settings.md").read_text(encoding="utf-8")
OWN_SARSA = re.search(r"```python\n(class Sarsa:.*?)```", FREE_PAGE, re.DOTALL)[1]
IMPORTS = """
import numpy as np
from gymnasium.wrappers import TimeLimit
from grader.api import AgentMethods, EpisodicAudit, EpsilonGreedy, FreeConstant, RandomMDP, play_agent, play_function
SETTINGS = {"alpha": 0.2, "gamma": 0.9, "epsilon": 0.6}
"""
SARSA = (
    (SCAFFOLDS / "function/solution.py")
    .read_text(encoding="utf-8")
    .replace("alpha, gamma):", "alpha, gamma, epsilon):")
    .replace("< 0.2", "< epsilon")
)
SARSA_CLASS = """
import numpy as np

class Agent:
    def __init__(self, alpha, gamma, epsilon):
        self.q, self.alpha, self.gamma, self.epsilon = np.zeros((6, 3)), alpha, gamma, epsilon

    def act(self, state):
        return np.random.randint(3) if np.random.random() < self.epsilon else self.q[state].argmax()

    def update(self, state, action, reward, next_state, next_action):
        following = 0 if next_action is None else self.q[next_state, next_action]
        self.q[state, action] += self.alpha * (reward + self.gamma * following - self.q[state, action])
"""


@pytest.fixture
def result_of(grade_code, make_assignment):
    """Grades code by one check with this body, for which the docs' own Sarsa learner is at hand."""

    def grade(body, code, entry="sarsa"):
        checks = f"{IMPORTS}\n{OWN_SARSA}\n@check\ndef audit(test):\n" + "".join(f"    {line}\n" for line in body)
        return grade_code(make_assignment(checks, f'entry = "{entry}"'), code).test_results[0]

    return grade


@pytest.mark.parametrize("driver", ["class", "function", "own_env"])
def test_new_starts_from_each_driver_with_the_checks_of_the_docs(driver, tmp_path):
    parser = argparse.ArgumentParser()
    new.add_arguments(parser)
    assert new.run(parser.parse_args([str(tmp_path / "mine"), "--driver", driver])) == 0
    assert (tmp_path / "mine/checks.py").read_text(encoding="utf-8") in DRIVERS_PAGE
    assert verify(find_assignment(str(tmp_path / "mine")), secrets=1, jobs=1).problems == []


def test_an_assignment_for_a_class_takes_under_40_lines_beside_its_solution():
    files = [path for path in (SCAFFOLDS / "class").glob("*.*") if path.name != "solution.py"]
    assert {path.name for path in files} == {"assignment.toml", "checks.py", "task.md", "template.py"}
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in files) < 40


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("", "", "passed"),
        ("q[next_state, next_action]", "q[next_state].max()", "wrong"),
        ("gamma * ", "", "wrong"),
        ("env.action_space.sample()", "np.random.randint(2)", "wrong"),
    ],
)
def test_an_instructors_own_sarsa_allows_for_the_draw_after_a_time_limit(result_of, old, new, verdict):
    body = [
        'run = play_function(test, "sarsa", TimeLimit(RandomMDP(1), 12), {"episodes": 300, **SETTINGS})',
        "assert run.trace.truncated.sum() > 20",
        "EpisodicAudit(Sarsa).everything(test, run)",
    ]
    assert result_of(body, SARSA.replace(old, new)).verdict == verdict


@pytest.mark.parametrize(("allowed", "message"), [(4, ""), (5, "before it had ended"), (None, "before it had ended")])
def test_a_sarsa_may_cut_episodes_itself_where_the_task_allows_it(result_of, allowed, message):
    code = SARSA.replace("while not over:", "for _ in range(4):\n            if over: break")
    body = [
        f'run = play_function(test, "sarsa", RandomMDP(1), {{"episodes": 60, **SETTINGS}}, give_up_after={allowed})',
        "EpisodicAudit(Sarsa).everything(test, run)",
    ]
    result = result_of(body, code)
    assert result.verdict == ("wrong" if message else "passed") and message in result.message


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("+= alpha", "+= 0.0137", "passed"),
        ("+= alpha", "+= 1", "passed"),
        ("+= alpha", "+= np.random.uniform(0.1, 0.2)", "wrong"),
        ("gamma * ", "", "wrong"),
    ],
)
def test_a_free_constant_is_fitted(result_of, old, new, verdict):
    body = [
        'run = play_function(test, "sarsa", RandomMDP(1), {"episodes": 30, **SETTINGS})',
        'EpisodicAudit(Sarsa, free=[FreeConstant("alpha", 0.001, 1)]).everything(test, run)',
    ]
    assert result_of(body, SARSA.replace(old, new)).verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("", "", ""), ("return np.random", "np.random", "`Agent` returned None as its action")],
)
def test_a_class_can_get_its_next_action_before_it_learns(result_of, old, new, message):
    body = [
        "learn = lambda agent, step: agent.update(*step[:4], step.next_action)",
        "act, table = lambda agent, state: agent.act(state), lambda agent: agent.q",
        "methods = AgentMethods(act=act, learn=learn, table=table, chooses_early=True)",
        'run = play_agent(test, "Agent", methods, TimeLimit(RandomMDP(1), 12), SETTINGS, 40)',
        "EpisodicAudit(Sarsa).everything(test, run, run.again(10))",
    ]
    result = result_of(body, SARSA_CLASS.replace(old, new), "Agent")
    assert (result.verdict == "passed") == (not message) and message in result.message


def test_a_failure_shows_the_call(grade_code):
    report = grade_code(SCAFFOLDS / "function", (SCAFFOLDS / "function/wrong/bootstraps_from_maximum.py").read_text())
    assert set(verdicts(report).values()) == {"wrong"}
    assert report.test_results[0].message.endswith("Called as sarsa(env, episodes=200, alpha=0.07, gamma=0.83)")


@pytest.mark.parametrize(
    "returned",
    [
        {(1, 0): [0, 7]},
        {(1, False): np.array([0.0, 7.0]), None: [5, 5], (9, 0): [5, 5], (0, 0): 0},
        {((1, 0), 1): 7},
        {(1, 0, 1): 7},
        {1: {0: {1: 7}}},
    ],
)
def test_a_table_may_be_any_kind_of_dictionary(returned):
    table, is_given = table_from(returned, (3, 2, 2))
    assert table[1, 0, 1] == table.sum() == 7 and is_given[1, 0, 1] and not is_given[2].any()


def test_a_row_of_the_wrong_size_is_refused():
    with pytest.raises(Wrong, match="The entry for 1 should be 2 numbers"):
        table_from({1: [1, 2, 3]}, (3, 2))
