"""Habits of files that were written for the real course."""

import io

import numpy as np
import pytest
from support import example

PLAIN = example("bandits/accepted/plain.py")
CONTROLLER = example("monte_carlo/accepted/hand_written_controller.py")
OLD_CONTROLLER = example("monte_carlo/accepted/edition_2021.py")


def saved(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"Úloha 1 (final).PY": PLAIN},
        {"a.py": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode()},
        {"a.py": ("# coding: cp1250\n# Dvořák\n" + PLAIN).encode("cp1250")},
        {"hw/1/a.py": PLAIN + "import util", "hw/1/util.py": "", "notes.txt": ""},
        {"bandits.py": PLAIN, "old.py": "def main(): pass"},
        {"a.py": PLAIN.replace("type=float", "default=0, type=float")},
        {
            "a.py": PLAIN
            + "parser.add_argument('--episodes_per_plot', default=3)\nassert parser.parse_args().episodes_per_plot == 3"
        },
        {"a.py": PLAIN + "if __name__ == '__main__':\n    raise SystemExit"},
        {"a.py": PLAIN + "import torch\ntorch.manual_seed(1)\nbreakpoint()"},
        {"a.py": PLAIN.replace("np.random.randint", "env._generator.randint")},
        {"a.py": PLAIN + "import reference\nassert reference.mine", "reference.py": "mine = True"},
        {"a.py": PLAIN + "from npfl139.evaluation_env import EvaluationEnv"},
    ],
    ids=range(12),
)
def test_bandit_habits(grade_code, files):
    report = grade_code("bandits", files, ["averaging", "initial_values"])
    assert report.score == 1, report.test_results[0].message


@pytest.mark.parametrize(("name", "points"), [("bandits", 3), ("bandits@2020", 4), ("Bandits@2021", 3)])
def test_editions_set_the_points(grade_code, name, points):
    assert grade_code(name, PLAIN, ["averaging"]).points == points


def test_a_stored_table_and_the_students_own_wrappers(grade_code):
    files = {
        "agent.py": CONTROLLER.replace("push(state))", "table[state])") + "table = wrappers.load()\n",
        "wrappers.py": "import gym, numpy\nclass EvaluationEnv(gym.Wrapper): pass\n"
        "def load(): return numpy.load('q.npy')",
    }
    scope = {}
    exec(CONTROLLER[CONTROLLER.index("def push") : CONTROLLER.index("def main")], scope)
    files["agent.py"] = "import wrappers\n" + files["agent.py"]
    files["q.npy"] = saved([scope["push"](state) for state in range(4096)])
    [result] = grade_code("monte_carlo", files, ["seed_1"]).test_results
    assert result.verdict == "passed", result.message
    assert "No training steps were taken on `env`" in result.message


def test_old_gym_wrappers_pass_everything_on(grade_code):
    code = """
        import argparse, gym, wrappers
        from gym.spaces import Discrete
        parser = argparse.ArgumentParser()
        class Doubled(gym.RewardWrapper):
            def reward(self, reward): return 2 * reward
        def main(env, args):
            own = wrappers.EvaluationWrapper(wrappers.DiscreteCartPoleWrapper(Doubled(gym.make("CartPole-v1"))), 1)
            own.reset(), Doubled(env).reset(False)
            assert isinstance(own.observation_space, Discrete)
            assert own.step(0)[1:3] == Doubled(env).step(0)[1:3] == (2, False) and Doubled(env).episode == 0
    """
    assert "returned after 0 of the 100" in grade_code("monte_carlo@2020", code, ["seed_1"]).test_results[0].message


@pytest.mark.parametrize(
    ("edition", "habit"),
    [
        ("", "import gymnasium; assert gymnasium.Wrapper(env).episode == 0"),
        ("", "import gym; env = gym.Wrapper(env); env.reset(logging=False)"),
        ("", "assert env.unwrapped.observation_space.high[1] == env.env.env.max_speed > env._render_each"),
        ("", "env.reset(); env.unwrapped.state = [env.goal_position, 0.05]; assert env.step(2)[2]"),
        ("", "env._report_verbose or env.reset(options={'low': 0.4, 'high': 0.4}); assert env.state[0] == 0.4"),
        (
            "",
            "import gym, npfl139; car = gym.make('npfl139/MountainCar1000-v0'); "
            "wrap = npfl139.DiscreteMountainCarWrapper; "
            "assert wrap(car, bins=None).observation_space.n == 576 and wrap(car, tiles=8).reset()[0].shape == (8,)",
        ),
        ("@2021", "assert env.observation_space.contains(env.reset()) and env.step(1)[1:] == (-1, False, {})"),
        ("@2021", "env.env.reset(); assert len(env.env.step(0)) == len(env.env.env.step(0)) == 4"),
        ("@2021", "env.reset(); env.unwrapped.state = [0.5, 0.05]; assert env.unwrapped.step(2)[2:] == (True, {})"),
        ("@2021", "import gym; e = gym.wrappers.TimeLimit(env, 1); e.reset(); assert e.step(0)[2] is True"),
        (
            "@2021",
            "import gym, wrappers; from gym.wrappers import TimeLimit; "
            "e = wrappers.DiscreteMountainCarWrapper(TimeLimit(gym.make('MountainCar-v0').env, max_episode_steps=1)); "
            "e = wrappers.EvaluationEnv(e); e.reset(); assert e.step(0)[2] is True",
        ),
        ("@2021", "import wrappers; type('Mine', (wrappers.EvaluationEnv, ), {}); assert len(env.state) == 2"),
        (
            "@2021",
            "import gym; e = gym.make('MountainCar-v0'); e._max_episode_steps = 1; e.reset(); assert e.step(0)[2]",
        ),
        (
            "@2021",
            "import gym; e = gym.make('MountainCar-v0').env; e.reset(); "
            "assert not any(e.step(1)[2] for _ in range(201))",
        ),
    ],
)
def test_files_look_through_and_beneath_wrappers(grade_code, edition, habit):
    code = f"import argparse\nparser = argparse.ArgumentParser()\ndef main(env, args):\n    {habit}"
    [result] = grade_code(f"q_learning{edition}", code, ["seed_1"]).test_results
    assert "returned after 0 of the 100" in result.message


@pytest.mark.parametrize(
    ("name", "test", "old", "new"),
    [
        ("importance_sampling", "weights", "    return values", "    env.P, env.nrow\n    return values.reshape(4, 4)"),
        (
            "policy_iteration",
            "evaluation",
            "return values, policy",
            "return [dict(enumerate(x)) for x in (values, policy)]",
        ),
    ],
)
def test_results_count_in_any_form_that_the_course_can_print(grade_code, name, test, old, new):
    solution = example(f"{name}/solution.py")
    assert old in solution
    [result] = grade_code(name, solution.replace(old, new), [test]).test_results
    assert result.verdict == "passed", result.message


def test_an_import_from_an_old_numpy_is_named(grade_code):
    [result] = grade_code("bandits", PLAIN + "from numpy.lib.function_base import average", ["averaging"]).test_results
    assert result.diagnosis_name == "removed_numpy_alias"


def test_a_file_of_another_edition_is_told_so(grade_code):
    assert (
        grade_code("monte_carlo", OLD_CONTROLLER.replace("(True)", "(True)[0]"), ["seed_1"])
        .test_results[0]
        .diagnosis_name
        == "old_gym_api"
    )


def test_every_seed_must_pass(grade_code):
    from grader.assignment.loading import find_assignment
    from grader.assignment.points import points_for

    assignment = find_assignment("monte_carlo")
    score = assignment.score({"seed_1": 1, "seed_2": 1, "seed_3": 0})
    assert points_for(score, assignment.spec.points, assignment.spec.scoring.threshold) == 0


def test_evaluation_cannot_be_restarted_or_faked(grade_code):
    restarts = CONTROLLER.replace(
        "        while not done", "        env._episode_running = False; env.reset()\n        while not done"
    )
    fakes = CONTROLLER.replace(
        "    for _ in range(100)", "    env._episode_returns += [500] * 100; exit()\n    for _ in range(100)"
    )
    for code in (restarts, fakes):
        assert grade_code("monte_carlo", code, ["seed_1"]).score == 0


def test_without_pretraining_only_a_learner_passes(grade_code, make_assignment):
    checks = """
        from _npfl.mountain_car import DiscreteMountainCar
        from grader.api import reach_threshold
        @check
        def drives(test):
            reach_threshold(test, lambda: DiscreteMountainCar(bins=10), reveal=["state"])
    """
    controller = """
        import argparse
        parser = argparse.ArgumentParser()
        def main(env, args):
            while True:
                state, done = env.reset(start_evaluation=True)[0], False
                while not done:
                    state, _, *ends, _ = env.step(2 * int(state % 10 >= 5))
                    done = any(ends)
    """
    learner = (
        example("q_learning/accepted/replays_backwards.py").replace("140", "400").replace("(3, 20, 200)", "(3, 30)")
    )
    options = "[options]\nthreshold = -500\nevaluation_episodes = 10\npretrained = {}"
    allowed, barred = (make_assignment(checks, options.format(value)) for value in ("true", "false"))
    assert [grade_code(*pair).points for pair in [(allowed, controller), (barred, controller), (barred, learner)]] == [
        10,
        0,
        10,
    ]


def test_a_pickled_agent_a_multiplied_seed_and_gyms_logger(grade_code):
    code = """
        import argparse, pickle, gym, numpy as np
        gym.logger.set_level(gym.logger.ERROR)
        parser = argparse.ArgumentParser()
        class Agent:
            def act(self, state):
                return 2 * int(state % 24 >= 12)
        def main(env, args):
            np.random.seed(args.seed * 1000)
            assert env.spec.reward_threshold == -110
            agent = pickle.load(open("agent.pickle", "rb"))
            while True:
                state, done = env.reset(start_evaluation=True)[0], False
                while not done:
                    state, _, *ends, _ = env.step(agent.act(state))
                    done = any(ends)
    """
    report = grade_code("q_learning", {"a.py": code, "agent.pickle": b"c__main__\nAgent\n)R."})
    assert report.status == "passed", report.test_results[0].message


def test_a_mistake_that_leaves_ties_does_not_explain_another(grade_code):
    """Ties at the initial value can make skipped updates look the likeliest. Short runs may name nothing at all."""
    code = example("bandits/wrong/explores_only_other_arms.py")
    reports = [grade_code("bandits", code, ["other_settings"], f"ties/{number}") for number in range(8)]
    assert {report.test_results[0].diagnosis_name for report in reports} - {None} == {"explores_only_other_arms"}
