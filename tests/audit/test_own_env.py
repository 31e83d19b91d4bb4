"""The driver that answers `gym.make`, through the example in docs/drivers.md."""

import re

import pytest
from support import ROOT

SECTION = (ROOT / "docs/drivers.md").read_text(encoding="utf-8").partition("## A function that builds its own")[2]
CHECKS = re.search(r"```python\n(.*?)```", SECTION, re.DOTALL)[1]

Q_LEARNING = """
import argparse
import gymnasium as gym
import numpy as np

parser = argparse.ArgumentParser()
#TOP
def main(args):
    env = gym.make("FrozenLake-v1")
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(args.episodes):
        s, done = env.reset()[0], False
        while not done:
            a = env.action_space.sample() if np.random.random() < args.epsilon else Q[s].argmax()
            s2, r, terminated, truncated, _ = env.step(a)
            Q[s, a] += args.alpha * (r + args.gamma * Q[s2].max() * (not terminated) - Q[s, a])
            s, done = s2, terminated or truncated
        #AFTER
    return Q
"""
MAKE = 'env = gym.make("FrozenLake-v1")'
STRICT = CHECKS.replace("steps=100", 'steps=5, options={"is_slippery": True}, refuse_reseeding=True')


@pytest.fixture
def result(grade_code, make_assignment):
    def grade(changes, checks=STRICT):
        code = Q_LEARNING
        for old, new in changes.items():
            assert old in code
            code = code.replace(old, new)
        return grade_code(make_assignment(checks), code).test_results[0]

    return grade


def test_the_documented_example_passes_right_work_and_names_a_mistake(result):
    assert result({}, CHECKS).verdict == "passed"
    assert result({"args.gamma": "1"}, CHECKS).diagnosis_name == "ignores_gamma"


@pytest.mark.parametrize(
    "changes",
    [
        {MAKE: "", "#TOP": MAKE},
        {"#AFTER": MAKE},
        {"#AFTER": 'trial = gym.make("FrozenLake-v1"); trial.reset(); trial.step(0)'},
        {"#AFTER": "import copy; trial = copy.deepcopy(env); trial.reset(); trial.step(0)"},
        {"#AFTER": "env.reset()"},
        {'-v1"': '-v1", is_slippery=True, render_mode="human"'},
        {"gym.make": "make", "#TOP": "from gymnasium import make"},
    ],
    ids=["at import", "each episode", "evaluates", "copies", "resets twice", "options", "imports make"],
)
def test_habits_in_making_the_environment(result, changes):
    outcome = result(changes)
    assert outcome.verdict == "passed", outcome.message


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({'-v1"': '-v1", is_slippery=False'}, "`is_slippery`"),
        ({"env.reset()": "env.reset(seed=args.seed)"}, "same state"),
        ({"FrozenLake-v1": "FrozenLake8x8-v1", "args.episodes": "1"}, "played no episode"),
        ({"terminated or truncated": "terminated"}, "The episode is over"),
        ({"terminated or truncated": "True"}, "before it had ended"),
        ({"env.step(a)": "env.step(a + 4)"}, "from 0 to 3"),
    ],
)
def test_faults_are_explained(result, changes, message):
    outcome = result(changes)
    assert outcome.score == 0 and message in outcome.message


EVALUATES = "env.reset(); [None for _ in iter(lambda: any(env.step(0)[2:4]), True)]"


@pytest.mark.parametrize(
    ("changes", "score"),
    [
        ({"    return Q": f"    {EVALUATES}\n    return Q"}, None),
        ({"#AFTER": EVALUATES}, None),
        ({"range(args.episodes)": "range(args.episodes + 1)"}, 0),
        ({"range(args.episodes)": "range(300)"}, 0),
    ],
    ids=["evaluates at the end", "evaluates in between", "one too many", "ignores the flag"],
)
def test_extra_episodes_withhold_the_grade_if_they_may_be_an_evaluation(result, changes, score):
    outcome = result(changes)
    assert outcome.score == score and "instead of 200" in outcome.message
