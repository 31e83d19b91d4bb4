from statistics import NormalDist

import numpy as np
import pytest

from grader.checks.cells import Outcomes
from grader.checks.distribution import fault_under
from grader.checks.sequences import Draws, against_draws

IMPORTS = """
from statistics import NormalDist
import numpy as np
from grader.checks.calls import Call
from grader.checks.distribution import expect_law
from grader.checks.distribution import expect_same_law
"""
DIE = 'expect_law(test, Call("f"), [1 / 6] * 6)'
NORMAL = 'expect_law(test, Call("f"), NormalDist().cdf)'
LAW = [0.5, 0.3, 0.2]


def like(reference):
    return f'expect_same_law(test, Call("f"), lambda rng: {reference}, samples=2000)'


@pytest.fixture
def judge(make_assignment, grade_code):
    def run(body, result, parameters=""):
        folder = make_assignment(f"{IMPORTS}\n@check\ndef only(test):\n    {body}\n", 'entry = "f"')
        code = f"import random\nimport numpy as np\nrng = np.random.default_rng()\ndef f({parameters}): return {result}"
        return grade_code(folder, code).test_results[0]

    return run


@pytest.mark.parametrize(
    ("body", "right", "wrong"),
    [
        (DIE, "rng.integers(6, size=1)", "random.randint(0, 6)"),
        (DIE, "float(random.randrange(6))", "round(5 * random.random())"),
        ('expect_law(test, Call("f"), {"a": 0.5, (0.1, 2): 0.5})', "random.choice(['a', np.float32([0.1, 2])])", "'a'"),
        (NORMAL, "np.float32(rng.normal())", "rng.normal(0, 1.3)"),
        (NORMAL, "random.gauss(0, 1)", "float('nan')"),
        (like("rng.exponential(2)"), "random.expovariate(0.5)", "random.expovariate(2)"),
        (like("rng.choice(['a', 'b'])"), "random.choice('ab')", "random.choice('aab')"),
        (like("min(rng.random(), 0.3)"), "np.float32(min(rng.random(), 0.3))", "0.3 * rng.random()"),
        (like("rng.normal(size=2)"), "[rng.normal(), rng.normal()]", "[rng.normal()] * 2"),
        (like("rng.dirichlet([1, 1])"), "np.float32([x := rng.random(), 1 - x])", "rng.random(2)"),
    ],
)
def test_the_right_law_passes_and_another_fails(judge, body, right, wrong):
    assert judge(body, right).verdict == "passed"
    assert judge(body, wrong).verdict == "wrong"


@pytest.mark.parametrize("body", [DIE, NORMAL, like("rng.normal(size=2)")])
def test_odd_results_are_wrong_and_no_grader_error(judge, body):
    odd = "random.choice([None, {1: [], 'a': 2}, print, np.zeros((9, 0)), [[[[[[[[1, 2]]]]]]]], 1e308, -np.inf, b'x'])"
    assert judge(body, odd).verdict == "wrong"


def test_arguments_are_fresh_but_a_generator_runs_on(judge):
    body = 'expect_law(test, Call("f", [0, 1], np.random.default_rng(test.seed())), [0.5, 0.5])'
    assert judge(body, "x.pop(rng.integers(2))", "x, rng").verdict == "passed"


@pytest.mark.parametrize(
    ("result", "name"),
    [
        ("np.random.default_rng(1).integers(6)", "reseeds"),
        ("random.seed(1) or random.randrange(6)", "reseeds"),
        ("3", None),
    ],
)
def test_reseeding_is_named_only_when_it_happens(judge, result, name):
    found = judge(DIE, result)
    assert (found.verdict, found.diagnosis_name) == ("wrong", name)


def test_a_law_that_is_none_is_a_grader_error(judge):
    assert judge('expect_law(test, Call("f"), [0.5, 0.6])', "0").verdict == "grader_error"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: np.repeat(rng.choice(3, 2000, p=LAW), 2),
        lambda rng: np.tile(rng.permutation(np.repeat([0, 1, 2], [250, 150, 100])), 8),
        lambda rng: np.concatenate([rng.permutation(np.repeat([0, 1, 2], [10, 6, 4])) for _ in range(200)]),
    ],
    ids=["each twice", "a cycle", "a shuffled deck"],
)
def test_dependent_draws_fail_though_their_shares_are_right(draw):
    assert "independent" in fault_under(LAW, draw(np.random.default_rng(0)).tolist(), 1e-10)


def test_a_continuous_chain_fails_though_its_law_is_right():
    noise = np.random.default_rng(0).normal(size=4001)
    assert "independent" in fault_under(NormalDist().cdf, (0.6 * noise[1:] + 0.8 * noise[:-1]).tolist(), 1e-10)


def test_correct_draws_fail_no_more_often_than_the_rate():
    rng, groups = np.random.default_rng(0), Outcomes(range(3)).groups
    pairs = rng.choice(3, (200, 2, 300), p=LAW)
    assert np.mean([fault_under(LAW, theirs.tolist(), 0.1) is not None for theirs, _ in pairs]) <= 0.1
    rough = np.array([0.4, 0.4, 0.2, 0])
    assert (
        np.mean([against_draws(Draws(theirs, groups), ours, rough, 0.1) is not None for theirs, ours in pairs]) <= 0.1
    )
