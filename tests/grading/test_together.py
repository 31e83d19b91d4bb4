"""Tests that share a process give the results that they give alone."""

import sys

import msgspec
import pytest
from support import example, without_measurements

from grader.assignment.loading import find_assignment
from grader.grading.job import Job, run_job
from grader.grading.pipeline import Order, grade
from grader.sandbox.launcher import Sandbox
from grader.submission.choosing import choose_solution
from grader.submission.self_contained import is_self_contained
from grader.submission.submission import Submission
from grader.submission.wanted import Wanted

SHARING = "shares_process = true\n"
THREE_CHECKS = """
@check
def first(test):
    return test.student.call("main", 1) == 1

@check
def second(test):
    return test.student.call("main", 2) == 2

@check
def third(test):
    return test.student.call("main", 3) == 3
"""
ECHO = "def main(x): return x"
# Gets past `is_self_contained`, and so sees what earlier tests left.
STASH = """
import numpy as np

def stash_in(self):
    self.seen = self.seen if hasattr(self, "seen") else []
    return self.seen

def main(x):
    seen = stash_in(np)
"""


class Counting:
    def __init__(self, launcher):
        self.starts = 0
        self._launcher = launcher

    def __getattr__(self, name):
        return getattr(self._launcher, name)

    def start(self, limits, files):
        self.starts += 1
        return self._launcher.start(limits, files)


@pytest.fixture
def run(make_assignment, grade_code, shared_launcher):
    """Gives the verdicts, and how many processes they took."""

    def run(code, toml=SHARING, checks=THREE_CHECKS):
        launcher = Counting(shared_launcher)
        report = grade_code(make_assignment(checks, toml), code, launcher=launcher)
        return [result.verdict for result in report.test_results], launcher.starts

    return run


def test_passing_tests_take_one_process_only_where_the_assignment_allows_it(run):
    assert run(ECHO) == (["passed"] * 3, 1)
    assert run(ECHO, toml="") == (["passed"] * 3, 3)


def test_each_test_imports_the_solution_and_its_helpers_afresh(run):
    main = "import helper\ncalls = []\ndef main(x):\n    calls.append(x)\n    return sum(calls) + helper.count()"
    helper = "n = -1\ndef count():\n    global n\n    n += 1\n    return n"
    assert run({"answer.py": main, "helper.py": helper}) == (["passed"] * 3, 1)


def test_what_an_earlier_test_left_behind_costs_no_point(run):
    assert run(STASH + "    seen.append(x)\n    return sum(seen)") == (["passed"] * 3, 3)


@pytest.mark.parametrize(
    "code",
    [
        "import builtins\ndef main(x):\n    builtins.n = getattr(builtins, 'n', 0) + 1\n    return builtins.n",
        "import numpy as np\ndef main(x):\n    np.n = np.n + 1 if hasattr(np, 'n') else 1\n    return np.n",
        "def main(x):\n    with open('log', 'a') as log:\n        log.write('.')\n        return log.tell()",
    ],
)
def test_code_that_keeps_state_elsewhere_gains_no_point(run, code):
    assert run(code) == (["passed", "wrong", "wrong"], 3)


def test_an_endless_loop_costs_only_its_own_test(run):
    code = "def main(x):\n    while x == 2: pass\n    return x"
    assert run(code, SHARING + "limits.cpu_seconds = 0.3") == (["passed", "time", "passed"], 3)


def test_a_test_that_is_too_slow_for_the_trial_passes_alone(run, monkeypatch):
    monkeypatch.setattr("grader.grading.together._SECONDS", 1e-9)
    assert run(ECHO) == (["passed"] * 3, 4)


def test_no_public_test_runs_where_a_hidden_one_has(run):
    code = STASH + "    seen.append(x)\n    return 3 if seen == [1, 2, 3] else x % 3"
    assert run(code) == (["passed"] * 3, 1)
    assert run(code, SHARING + "tests.second.hidden = true") == (["passed", "passed", "wrong"], 2)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the limit is only sampled")
def test_too_much_memory_fails_the_test_that_took_it(run):
    code = "def main(x):\n    held = bytearray(b'.') * (x == 2) * (90 << 20)\n    return x"
    assert run(code, SHARING + "limits.memory_mb = 100")[0] == ["passed", "memory", "passed"]


def test_every_test_shows_its_warning(make_assignment, grade_code):
    code = "import numpy as np\ndef main(x):\n    np.mean([])\n    return x"
    report = grade_code(make_assignment(THREE_CHECKS, SHARING), code)
    assert [len(result.warnings) for result in report.test_results] == [2, 2, 2]


@pytest.mark.parametrize("name", ["accepted/own_generator", "accepted/random_ties", "wrong/state_kept_between_calls"])
def test_a_report_is_the_same_as_with_a_process_for_each_test(shared_launcher, name):
    assignment = find_assignment("bandits")
    submission = Submission("ada", {"bandits.py": example(f"bandits/{name}.py").encode()})

    def results(tests):
        outcomes = run_job(Job(assignment, submission, tests, "tests", curves=True), shared_launcher)
        return {"testResults": msgspec.json.decode(msgspec.json.encode([each.result for each in outcomes]))}

    alone = {"testResults": [results((test,))["testResults"][0] for test in assignment.tests]}
    assert without_measurements(results(tuple(assignment.tests))) == without_measurements(alone)


@pytest.mark.parametrize(
    ("code", "verdicts"),
    [
        ("def main(x): return x % 3", ["passed", "passed", "wrong"]),
        ("def main(x):\n    while x == 2: pass\n    return x", ["passed", "time", "passed"]),
        ("import os\ndef main(x): return x * len(os.curdir)", ["passed"] * 3),
    ],
)
def test_a_lone_submission_gets_every_verdict_with_several_jobs(make_assignment, code, verdicts):
    assignment = find_assignment(str(make_assignment(THREE_CHECKS, SHARING + "limits.cpu_seconds = 0.3")))
    submission = Submission("ada", {"answer.py": code.encode()})
    order = Order(assignment, "ada", lambda: submission, "tests", tuple(assignment.tests))
    [report] = grade([order], Sandbox(required=False), jobs=2)
    assert [result.verdict for result in report.test_results] == verdicts


def self_contained(code):
    submission = Submission("ada", {"answer.py": f"import numpy as np\n{code}\ndef main(): pass".encode()})
    return is_self_contained(choose_solution(submission, Wanted(("main",), "answer.py")))


@pytest.mark.parametrize(
    "code",
    [
        "class Agent:\n    def __init__(self): self._q = np.zeros(3)\n    def learn(self): self._q[0] += 1",
        "import matplotlib.pyplot as plt, sys\nif __name__ == '__main__':\n    plt.plot(sys.argv, globals())",
        "from random import *\nfrom collections import defaultdict",
    ],
)
def test_usual_code_is_self_contained(code):
    assert self_contained(code)


@pytest.mark.parametrize(
    "code",
    [
        "import threading\nthreading.Thread().start()",
        "from threading import *",
        "import time as np\nnp.sleep(1)",
        "alias = np\nalias.argmax = np.argmin",
        "np.anything['mine'] = 1",
        "np.seterr(all='ignore')",
        "from numpy import save",
        "np.__dict__.update(mine=1)",
        "import argparse\nargparse._sys.path.append('.')",
        "__import__('os')",
        "def broken(:",
    ],
)
def test_code_that_reaches_further_is_not(code):
    assert not self_contained(code)
