"""Cases beyond the assignments' own examples. Most are a solution with a few words changed."""

import numpy as np
import pytest

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from

with importing_from(BUNDLED / "policy_iteration"):
    from _gridworld.answers import greedy_choices

ITERATIVE, EXACT = "policy_iteration", "policy_iteration_exact"
STARTS, SOFT = "policy_iteration_mc_estarts", "policy_iteration_mc_egreedy"


@pytest.fixture
def result_of(grade_code):
    def grade(assignment, test, changes):
        code = (BUNDLED / assignment.partition("@")[0] / "solution.py").read_text(encoding="utf-8")
        for old, new in changes.items():
            assert old in code
            code = code.replace(old, new)
        return grade_code(assignment, code, [test]).test_results[0]

    return grade


@pytest.mark.parametrize(
    ("values", "error", "any_tie", "allowed"),
    [
        ([0, 0, -1, 0], 0, False, [0]),
        ([0, 0, -1, 0], 0, True, [0, 1, 3]),
        ([0, 1e-15, 0, -1], 0, False, [0, 1]),
        ([5, 5, 4, 5], 1e-5, False, [0, 1, 3]),
        ([0, 0.01, 0, 0], 1e-5, True, [1]),
    ],
)
def test_which_actions_an_improvement_may_take(values, error, any_tie, allowed):
    assert np.flatnonzero(greedy_choices(np.array(values, float), error, any_tie)).tolist() == allowed


def test_the_edition_decides_the_kind_of_sweep(result_of):
    assert result_of(f"{ITERATIVE}@2020", "evaluation", {}).diagnosis_name == "other_kind_of_sweep"


@pytest.mark.parametrize(
    ("returned", "complaint"),
    [
        ("None", "should return the values and the policy"),
        ("policy, values", "an action is a whole number"),
        ("values[:5], policy", "should be 11 numbers"),
        ("values * np.nan, policy", "the value nan"),
        ("values, ['up'] * 11", "should be 11 numbers"),
    ],
)
def test_a_malformed_answer_is_wrong(result_of, returned, complaint):
    result = result_of(EXACT, "evaluation", {"return values, policy": f"return {returned}"})
    assert result.verdict == "wrong" and complaint in result.message


def test_a_stored_answer_that_is_greedy_for_its_own_values_earns_nothing(result_of):
    greedy = "[np.argmax([action_value(v, s, a, 1) for a in range(4)]) for s in range(11)]"
    stored = f"v = 1e6 * np.arange(11) ** 2; return v, {greedy}"
    result = result_of(EXACT, "improvement", {"return values, policy": stored})
    assert result.verdict == "wrong" and "hardly changes" in result.message


def test_zeros_for_actions_never_tried_earn_nothing(result_of):
    lazy = {
        "env.epsilon_greedy(args.epsilon, int(policy[state]))": "0",
        "return estimates[np.arange(env.states), policy], policy": "return [0] * 11, [1] * 11",
    }
    assert result_of(SOFT, "estimates", lazy).verdict == "wrong"


@pytest.mark.parametrize(
    "changes",
    [
        {"range(args.mc_length)": "range(args.mc_length + 1)", "* reward\n": "* reward * (step < args.mc_length)\n"},
        {"GridWorld(args.seed)": "GridWorld(42)"},
        {"    env = GridWorld(args.seed)\n": "", "def main(": "env = GridWorld(None)\ndef main("},
        {"GridWorld": "Maze"},
        {"return self._move(state, (action + turns) % 4)": "return self._move(state, (action + turns) % 4)[::-1]"}
        | {"reward, state = env": "state, reward = env"},
    ],
    ids=["unused last step", "constant seed", "global gridworld", "renamed class", "swapped outcome"],
)
def test_harmless_changes_to_the_rollouts_pass(result_of, changes):
    assert [result_of(STARTS, test, changes).verdict for test in ("estimates", "policy")] == ["passed", "passed"]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"draw <= 0.8": "draw <= 1"}, "Your moves went as asked"),
        ({"else 3\n": "else 2\n"}, "cannot happen in the gridworld"),
        ({"reward, state = env": "reward, _ = env"}, "but the next starts from"),
        ({"args.steps + 1": "args.steps"}, "steps with GridWorld.step"),
        ({"action = int(policy[state])": "action = -1"}, "actions from 0 to 3"),
    ],
)
def test_steps_that_the_true_gridworld_would_not_give_are_wrong(result_of, changes, complaint):
    result = result_of(STARTS, "estimates", changes)
    assert result.verdict == "wrong" and complaint in result.message


EVERY_PAIR = {
    "state, total = start, 0.0": "state, total, visits = start, 0.0, []",
    "reward, state = env.step(state, action)": "pair = state, action; reward, state = env.step(*pair)",
    "total += args.gamma**step * reward": "visits.append((pair, reward))",
    "counts[first] += 1\n            ": "for first, reward in visits[::-1]: "
    "total = reward + args.gamma * total; counts[first] += 1; ",
}


@pytest.mark.parametrize(
    ("test", "changes", "name"),
    [
        ("estimates", {"args.mc_length": "100"}, "length_hard_coded"),
        ("estimates", {"args.gamma**step * ": ""}, "ignores_gamma"),
        ("estimates", {"zeros_like": "ones_like"}, "counts_start_at_one"),
        ("estimates", EVERY_PAIR, "updates_every_pair"),
        ("policy", {"args.epsilon": "0"}, "never_explores"),
        ("policy", {"int(policy[state])": "0"}, "improves_only_at_the_end"),
    ],
)
def test_further_mistakes_are_named(result_of, test, changes, name):
    assert result_of(SOFT, test, changes).diagnosis_name == name


@pytest.mark.parametrize(
    ("log", "verdict"), [("'steps'", "crashed"), ("np.zeros(4)", "crashed"), ("np.full((9, 5), np.nan)", "wrong")]
)
def test_a_malformed_log_is_no_grader_error(result_of, log, verdict):
    # The recorder makes its table with numpy, which shares the student's process.
    forge = "real = np.array; np.array = lambda *a, **k: Forged() if a[1:] == (np.float64,) else real(*a, **k)\n"
    forge += f"class Forged:\n    def reshape(self, *shape): return {log}\n"
    result = result_of(STARTS, "estimates", {"def main(": forge + "def main(", "args.gamma**step": "1"})
    assert result.verdict == verdict
    assert ("interfered" in result.message) == (verdict == "crashed")


@pytest.mark.parametrize("test", ["policy", "other_policy"])
def test_acting_on_fresh_estimates_is_not_taken_for_a_fault_in_ties(result_of, test):
    result = result_of(SOFT, test, {"int(policy[state])": "int(argmax_with_tolerance(estimates[state]))"})
    assert result.diagnosis_name == "improves_mid_round"
