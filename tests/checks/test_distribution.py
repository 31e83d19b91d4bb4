from statistics import NormalDist

import numpy as np
import pytest

from grader.checks.distribution import fault_under
from grader.checks.laws import KnownLaw, SampledLaw
from grader.checks.longer_look import fault_in_draws

IMPORTS = """
from statistics import NormalDist
import numpy as np
from grader.api import Call, expect_law, expect_same_law
"""
DIE = 'expect_law(test, Call("f"), [1 / 6] * 6)'
NORMAL = 'expect_law(test, Call("f"), NormalDist().cdf)'
LAW = [0.5, 0.3, 0.2]


def like(reference):
    return f'expect_same_law(test, Call("f"), lambda rng: {reference}, samples=2000)'


@pytest.fixture
def judge(make_assignment, grade_code):
    def run(body, result, parameters="", toml=""):
        folder = make_assignment(f"{IMPORTS}\n@check\ndef only(test):\n    {body}\n", f'entry = "f"\n{toml}')
        code = f"import random, time, numpy as np\nrng = np.random.default_rng()\ndef f({parameters}): return {result}"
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


def fails(law, actual, rate, sampled, secret, first=4000, thorough=True):
    rng = np.random.default_rng(secret)

    def drawing_from(chances):
        return lambda count: rng.choice(len(chances), count, p=chances).tolist()

    evidence, draw = SampledLaw(drawing_from(law), first) if sampled else KnownLaw(law), drawing_from(actual)
    return fault_in_draws(evidence, draw(first), draw, rate, thorough) is not None


@pytest.mark.parametrize("sampled", [False, True])
def test_correct_draws_fail_no_more_often_than_the_rate(sampled):
    assert np.mean([fails(LAW, LAW, 0.05, sampled, secret, first=100) for secret in range(60)]) <= 0.05


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize(("law", "actual"), [([0.5, 0.5], [0.52, 0.48]), ([0.6, 0.397, 0.003], [0.602, 0.398, 0])])
def test_small_faults_are_caught_by_default(law, actual, sampled):
    assert all(fails(law, actual, 1e-10, sampled, secret) for secret in range(5))


def test_a_suspicious_first_look_of_a_given_size_gets_a_longer_one():
    first_look = np.random.default_rng(0).choice(2, 1000, p=[0.58, 0.42]).tolist()
    assert fault_under([0.5, 0.5], first_look, 1e-10) is None
    assert fails([0.5, 0.5], [0.58, 0.42], 1e-10, sampled=False, secret=0, first=1000, thorough=False)


@pytest.mark.parametrize(("chance", "verdict"), [(0.5, "passed"), (0.52, "wrong")])
def test_a_generator_in_the_call_gives_new_draws_in_the_longer_look(judge, chance, verdict):
    body = 'expect_law(test, Call("f", np.random.default_rng(test.seed())), [0.5, 0.5])'
    assert judge(body, f"int(rng.random() < {chance})", "rng").verdict == verdict


def test_the_longer_look_costs_a_slow_function_none_of_its_time(judge):
    """Two first looks take 0.8 of the limit. The first check wants over 5,000 more calls, which would take 0.5."""
    body = 'for _ in range(2): expect_law(test, Call("f"), [0.5, 0.5])'
    busy = "sum(iter(lambda end=time.thread_time() + 1e-4: time.thread_time() < end, False))"
    result = judge(body, f"0 * {busy} + random.randrange(2)", toml="limits = {cpu_seconds = 1, wall_seconds = 60}")
    assert result.verdict == "passed"
