"""Mistakes that have no example in wrong/, each made by changing a few words of a solution."""

import pytest
from support import example

GRADIENT = "((np.arange(args.bandits) == action) - policy)"
DRAW = "np.random.choice(args.bandits, p=policy)"
EXPLORE = "np.random.randint(env.action_space.n)"
BACKWARDS = "for state, action, reward in reversed(steps):"
RETURN = "following = args.gamma * following + reward"
WEIGHT = "weight *= TARGET[action] / BEHAVIOUR[action]"
LAKE_LOOP = "for state, action, reward in reversed(play(env)):"
NO_BREAK = {"if weight == 0:\n                break": "if weight == 0:\n                continue"}

# For each assignment and test: the mistake's name, and the changes that make it.
CASES = {
    ("bandits", "averaging"): {
        "count_raised_late": {"1 / counts[action]": "1 / max(counts[action] - 1, 1)"},
        "keeps_last_reward": {"1 / counts[action]": "1"},
        "never_averages": {"1 / counts[action]": "0.1"},
    },
    ("bandits", "initial_values"): {"picks_the_worst_arm": {"np.argmax": "np.argmin"}},
    ("bandits", "constant_step"): {
        "alpha_divided_by_count": {"args.alpha if": "args.alpha / counts[action] if"},
    },
    ("bandits", "exploration"): {
        "never_explores": {"env.greedy(args.epsilon)": "True"},
        "always_random": {"env.greedy(args.epsilon)": "False"},
        "epsilon_too_low": {"env.greedy(args.epsilon)": "env.greedy(0.95 * args.epsilon)"},
        "epsilon_too_high": {"env.greedy(args.epsilon)": "env.greedy(1.05 * args.epsilon)"},
        "epsilon_decays": {"env.greedy(args.epsilon)": "env.greedy(args.epsilon * (1 - _ / args.episode_length))"},
        "rounds_a_uniform_number": {"np.random.randint(args.bandits)": "round(np.random.uniform(0, args.bandits - 1))"},
    },
    ("bandits", "returned_value"): {
        "returns_last_reward": {"total / args.episode_length": "reward"},
        "wrong_divisor": {"total / args.episode_length": "total / (args.episode_length - 1)"},
    },
    ("bandits", "all_together"): {
        "changes_args": {"    return float(total": "    args.epsilon *= 0.98\n    return float(total"},
    },
    ("bandit_strategies", "random"): {
        "never_pulls_first_arm": {
            "action = np.random.randint(args.bandits)": "action = np.random.randint(1, args.bandits)"
        },
    },
    ("bandit_strategies", "decaying"): {
        "epsilon_falls_too_fast": {"epsilon * args.decay": "epsilon - args.decay"},
        "changes_args": {
            "env.greedy(epsilon)": "env.greedy(args.epsilon)",
            "epsilon = max(epsilon *": "args.epsilon = max(args.epsilon *",
        },
    },
    ("bandit_strategies", "softmax"): {
        "takes_the_likeliest_arm": {DRAW: "policy.argmax()"},
        "draws_uniformly": {DRAW: "np.random.choice(args.bandits)"},
    },
    ("bandit_strategies", "ucb"): {
        "ucb_wrong_root": {"np.sqrt(np.log(step) / counts)": "np.log(step) / counts"},
        "ignores_c": {"args.c *": "2 *"},
    },
    ("bandit_strategies", "gradient_with_baseline"): {
        "other_arms_move_the_wrong_way": {GRADIENT: f"abs{GRADIENT}"},
        "updates_pulled_arm_twice": {GRADIENT: "((np.arange(args.bandits) == action) * (1 - policy) - policy)"},
    },
    ("nonstationary_bandits", "unbiased_step"): {
        "trace_moved_late": {
            "traces[action] += args.alpha * (1 - traces[action])": "counts[action] += 1",
            "/ traces[action]": "/ (1 - (1 - args.alpha) ** max(counts[action] - 1, 1))",
        },
    },
    ("contextual_bandits", "averaging"): {
        "arms_share_counts": {"1 / counts[state, action]": "1 / counts[state].sum()"},
    },
    ("mc_control", "returns"): {
        "discounts_from_the_start": {
            BACKWARDS: "for t, (state, action, reward) in reversed(list(enumerate(steps))):",
            RETURN: "following += args.gamma**t * reward",
        },
        "one_return_for_all_steps": {RETURN: "following = sum(step[2] for step in steps)"},
        "updates_first_pair_only": {
            "            counts[state, action] += 1": "        counts[state, action] += 1",
            "            values[state, action] +=": "        values[state, action] +=",
        },
    },
    ("mc_control", "averaging"): {
        "sums_returns": {"(following - values[state, action]) / counts[state, action]": "following"},
        "count_raised_twice": {"counts[state, action] += 1": "counts[state, action] += 2"},
    },
    ("mc_control", "every_visit"): {
        "last_visit_only": {
            "following = 0.0": "following, seen = 0.0, set()",
            "counts[state, action] += 1": "if (state, action) in seen: continue\n"
            "            seen.add((state, action)); counts[state, action] += 1",
        },
    },
    ("mc_control", "greedy_actions"): {"picks_the_worst_action": {"argmax": "argmin"}},
    ("mc_control", "exploration"): {
        "never_explores_first_action": {EXPLORE: "np.random.randint(1, env.action_space.n)"},
        "random_first_action": {"explore = np": "explore = not steps or np"},
        "epsilon_too_low": {"< args.epsilon": "< 0.95 * args.epsilon"},
    },
    ("td_algorithms", "n_steps"): {"n_off_by_one": {"len(waiting) == args.n": "len(waiting) == args.n + 1"}},
    ("td_algorithms", "tree_backup"): {"ignores_off_policy": {"args.off_policy": "False"}},
    ("td_algorithms", "sarsa"): {
        "old_value_not_subtracted": {"args.gamma * target - Q[state, action]": "args.gamma * target"}
    },
    ("td_algorithms", "expected_sarsa"): {
        "bootstraps_from_next_action": {' and args.mode == "sarsa"': ""},
    },
    ("td_algorithms", "boundaries"): {
        "chooses_after_update": {
            "state, action, probability = next": "if not done and args.mode != 'sarsa' and args.n == 1:\n"
            "                next_action, next_probability = choose(next_state)\n"
            "            state, action, probability = next",
        },
    },
    ("importance_sampling", "weights"): {
        "equal_weights": {WEIGHT: WEIGHT.replace("*=", "=")},
        "no_weights": {WEIGHT: "pass"},
        "discounted": {"following += reward": "following = 0.9 * following + reward"},
        "last_state_not_updated": {
            LAKE_LOOP: "for back, (state, action, reward) in enumerate(reversed(play(env))):",
            "if weight == 0:": "if back == 0:\n                continue\n            if weight == 0:",
        },
        "whole_episode_weight": {
            LAKE_LOOP: "for state, action, reward in reversed(steps := play(env)):",
            WEIGHT: "weight = np.prod([TARGET[a] / BEHAVIOUR[a] for _, a, _ in steps])",
        },
        "weight_from_the_start": NO_BREAK
        | {
            LAKE_LOOP: "for t, (state, action, reward) in reversed(list(enumerate(steps := play(env)))):",
            WEIGHT: "weight = np.prod([TARGET[a] / BEHAVIOUR[a] for _, a, _ in steps[: t + 1]])",
        },
    },
}


def changed(assignment, changes):
    code = example(f"{assignment}/solution.py")
    for old, new in changes.items():
        assert old in code
        code = code.replace(old, new)
    return code


@pytest.mark.parametrize(
    ("assignment", "test", "name"), [(*place, name) for place, names in CASES.items() for name in names]
)
def test_the_mistake_is_named(grade_code, assignment, test, name):
    [result] = grade_code(assignment, changed(assignment, CASES[assignment, test][name]), [test]).test_results
    assert (result.verdict, result.diagnosis_name) == ("wrong", name), result.message


@pytest.mark.parametrize(
    ("assignment", "changes"),
    [
        ("mc_control", {"np.zeros_like(values)": "np.zeros_like(values, np.uint8)"}),
        ("bandits", {"np.zeros(args.bandits)": "np.zeros(args.bandits, np.uint8)"}),
        ("bandits", {"if args.alpha else": "if args.alpha > 0.001 else"}),
        ("contextual_bandits", {"if args.alpha else": "if args.alpha > 0.001 else"}),
        ("policy_iteration", {"range(args.steps)": "range(min(args.steps, 10))"}),
        ("policy_iteration", {"range(args.steps)": "range(min(args.steps, 100))"}),
        ("policy_iteration", {"range(args.iterations)": "range(min(args.iterations, 10))"}),
    ],
)
def test_a_fault_that_shows_only_at_an_extreme_loses_points(grade_code, assignment, changes):
    report = grade_code(assignment, changed(assignment, changes))
    assert 0 < report.points < report.max_points


def test_harmless_changes_to_args_keep_full_points(grade_code):
    report = grade_code("bandits", changed("bandits", {"    total = 0.0": "    total = 0.0\n    args.seed += 1"}))
    assert report.points == report.max_points


def test_a_normal_number_as_the_coin_is_blamed_on_exploration(grade_code):
    report = grade_code(
        "bandits", changed("bandits", {"env.greedy(args.epsilon)": "np.random.randn() >= args.epsilon"})
    )
    verdicts = {result.test_name: result.verdict for result in report.test_results}
    assert (verdicts["averaging"], verdicts["constant_step"], verdicts["exploration"]) == ("passed", "passed", "wrong")
    assert {result.diagnosis_name for result in report.test_results} == {None}


def test_a_stray_coin_does_not_excuse_a_wrong_update(grade_code):
    changes = {"env.greedy(args.epsilon)": "np.random.randn() >= args.epsilon", "1 / counts[action]": "0.5"}
    assert grade_code("bandits", changed("bandits", changes), ["averaging"]).test_results[0].verdict == "wrong"


@pytest.mark.parametrize(
    "right_hand_side", ["rewards[state] += reward", "rewards[state] = probability * reward", "rewards[state] = reward"]
)
def test_a_wrong_right_hand_side_costs_only_the_evaluation(grade_code, right_hand_side):
    code = changed("policy_iteration_exact", {"rewards[state] += probability * reward": right_hand_side})
    results = grade_code("policy_iteration_exact", code, ["evaluation", "improvement"]).test_results
    assert [result.verdict for result in results] == ["wrong", "passed"]
