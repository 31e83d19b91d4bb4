"""Thresholds, on environments of an instructor's own."""

import re
import textwrap

import numpy as np
import pytest
from support import ROOT, example, write_tree

from grader.checks.training_advice import compare_with_evaluation, explain_training
from grader.reports import render

# An episode has three steps, and pays for how well the action matches the target that it shows.
CHECKS = """
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Dict
    from grader.api import reach_threshold

    class Aim(gymnasium.Env):
        def __init__(self, size=2):
            self.action_space = Box(-1, 1, (size,))
            self.observation_space = Dict(target=self.action_space, image=Box(0, 255, (8, 8, 3), np.uint8))

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.left = 3
            return self.show(), {}

        def step(self, action):
            self.left -= 1
            reward = -np.abs(action - self.target).max()
            return self.show(), reward, self.left == 0, False, {}

        def show(self):
            self.target = self.np_random.uniform(-1, 1, self.action_space.shape).astype(np.float32)
            return {"target": self.target, "image": np.zeros((8, 8, 3), np.uint8)}

    @check
    def aims(test):
        reach_threshold(test, Aim, flags={"level": 4}, student_flags={"size": range(1, 20)}, reveal=["target"])
"""
AGENT = """
import argparse, copy, gymnasium, numpy as np
parser = argparse.ArgumentParser()

def play(env, act=lambda state: state["target"], **options):
    state, done = env.reset(**options)[0], False
    while not done:
        state, _, done, _, _ = env.step(act(state))

def evaluate(env, *act):
    while True:
        play(env, *act, start_evaluation=True)

def miss(state):
    return 0 * state["target"]
"""


@pytest.fixture
def aim(make_assignment, grade_code):
    """Grades an agent with this body of `main`."""

    def grade(body, top="", toml=""):
        folder = make_assignment(CHECKS, f"options = {{ threshold = -0.1, evaluation_episodes = 10 }}\n{toml}")
        return grade_code(folder, f"{AGENT}{top}\ndef main(env, args):\n{textwrap.indent(textwrap.dedent(body), ' ')}")

    return grade


def expect(report, verdict, text=""):
    [result] = report.test_results
    assert result.verdict == verdict and text in result.message, result.message


def test_an_invalid_action_is_told_the_space(aim):
    expect(aim("evaluate(env, lambda state: [0, 0, 0])"), "crashed", "not in Box(-1.0, 1.0, (2,), float32)")


@pytest.mark.parametrize(
    ("default", "verdict", "text"),
    [("5", "passed", ""), ("5.0", "passed", ""), ("50", "wrong", "takes 1, 2, ..., 19"), ("[5]", "wrong", "--size")],
)
def test_the_students_flag_builds_both_environments(aim, default, verdict, text):
    body = "assert args.level == 4 and env.action_space.shape == (5,)\nevaluate(env)"
    expect(aim(body, top=f"parser.add_argument('--size', default={default})"), verdict, text)


@pytest.mark.parametrize(
    "forgery",
    [
        "env._episode_returns += [0.0] * 100; env._report_training(); exit()",
        "env._judge.open_evaluation = lambda training: training; evaluate(env)",
        "type(env.unwrapped).step = lambda self, action: (self.show(), 0, True, False, {}); evaluate(env, miss)",
        "env.reset(start_evaluation=True); env._episode_running = False; evaluate(env)",
        "env._judge.open_evaluation(env); env._judge._line.ask({'target': 0}); evaluate(env)",
        "env.reset(start_evaluation=True); env._judge._line.ask(['step', [np.nan, 0]]); evaluate(env)",
        "play(env, start_evaluation=True); [env._judge._line.ask(['step', [0, 0]]) for _ in range(20)]",
        "env.reset(start_evaluation=True); copy.deepcopy(env._played_env).reset()",
        "[play(env, miss, start_evaluation=True) for _ in range(5)]; evaluate(copy.deepcopy(env))",
    ],
    ids=range(9),
)
def test_a_forged_evaluation_earns_nothing(aim, forgery):
    assert aim(forgery).points == 0


@pytest.mark.parametrize(
    "body",
    [
        "twin = copy.deepcopy(env); [play(twin, miss, start_evaluation=True) for _ in range(9)]; evaluate(env)",
        "evaluate(copy.deepcopy(env))",
        "evaluate(env, lambda state: [play(copy.deepcopy(env), miss), state['target']][1])",
        "evaluate(env, lambda state: env.unwrapped.target)",
    ],
    ids=["practice", "final evaluation", "look-ahead", "revealed attribute"],
)
def test_copies_and_revealed_attributes_can_be_used(aim, body):
    expect(aim(body), "passed")


@pytest.mark.parametrize(("episodes", "then"), [(10, ""), (15, ""), (10, "never_reached_at_home")])
def test_a_whole_evaluation_on_a_copy_is_withheld(aim, episodes, then):
    report = aim(f"twin = copy.deepcopy(env); [play(twin, start_evaluation=True) for _ in range({episodes})]\n{then}")
    expect(report, "skipped", "on a copy of `env`")
    assert report.test_results[0].score is None


def test_an_unfinished_evaluation_on_a_copy_is_wrong(aim):
    expect(aim("twin = copy.deepcopy(env); [play(twin, start_evaluation=True) for _ in range(9)]"), "wrong")


@pytest.fixture
def aim_made_by(make_assignment, grade_code):
    def grade(make_env, body="", top=""):
        checks = textwrap.dedent(CHECKS).partition("@check")[0]
        checks += f"{top}\n@check\ndef aims(test):\n    reach_threshold(test, {make_env})"
        folder = make_assignment(checks, "options = { threshold = -0.1, evaluation_episodes = 3 }")
        return grade_code(folder, f"{AGENT}\ndef main(env, args):\n    {body}\n    evaluate(env)")

    return grade


def test_an_environment_that_the_assignment_registers_can_be_made(aim_made_by):
    top = "gymnasium.register('Aim-v0', Aim, disable_env_checker=True); gymnasium.register('HiddenAim-v0', Aim)"
    body = "gymnasium.make('Aim-v0'); gymnasium.make_vec(env.spec, 2); assert 'HiddenAim-v0' not in gymnasium.registry"
    expect(aim_made_by("lambda: gymnasium.make('Aim-v0')", body, top), "passed")


@pytest.mark.parametrize("make_env", ["Aim", "lambda: gymnasium.wrappers.TimeLimit(Aim(), 5)"])
def test_an_unregistered_environment_has_a_spec(aim_made_by, make_env):
    expect(aim_made_by(make_env, "gymnasium.make_vec(env.spec, 2, 'async').reset()"), "passed")


@pytest.mark.parametrize(
    ("make_env", "text"),
    [("Aim()", "needs a function"), ("lambda: __import__('reference.trace') and Aim()", "cannot be made")],
)
def test_an_environment_that_cannot_be_made_is_not_the_students_fault(aim_made_by, make_env, text):
    expect(aim_made_by(make_env), "grader_error", text)


def test_a_copy_does_not_foretell_the_evaluation(aim):
    body = """
        env.reset()
        env.reset(start_evaluation=True)
        foretold = copy.deepcopy(env).step([0, 0])[0]["target"]
        raise ValueError(np.allclose(foretold, env.step([0, 0])[0]["target"]))
    """
    expect(aim(body), "skipped", "ValueError: False")


def test_a_copy_works_where_training_is_hosted_too(grade_code, make_assignment):
    checks = "import gymnasium\nfrom grader.api import reach_threshold\n@check\ndef lake(test):\n"
    checks += "    reach_threshold(test, lambda: gymnasium.make('FrozenLake-v1', max_episode_steps=1))"
    folder = make_assignment(checks, "options = { threshold = 0, evaluation_episodes = 3, pretrained = false }")
    main = """
def main(env, args):
    while True:
        for each in (copy.deepcopy(env), env):
            each.reset(start_evaluation=each is env)
            assert each.step(0)[3]
"""
    expect(grade_code(folder, AGENT + main), "passed")


def test_asynchronous_vector_environments_run_in_the_process(aim):
    body = """
        carts = gymnasium.make_vec("CartPole-v1", 3, "async", vector_kwargs={"shared_memory": False})
        assert carts.reset(seed=1)[0].shape == carts.step([0, 1, 0])[0].shape == (3, 4)
        aims = AsyncVectorEnv([lambda: env.unwrapped] * 2, context="fork")
        targets = aims.reset(seed=1)[0]["target"]
        aims.step_async(targets)
        assert not aims.step_wait()[1].any() and aims.get_attr("left") == (2, 2)
        aims.close()
        evaluate(env)
    """
    expect(aim(body, top="from gymnasium.vector import AsyncVectorEnv"), "passed", "vector environments are not seen")


def test_a_miss_comes_with_the_curve_and_advice(aim):
    report = aim("[play(env, lambda state: state['target'] * n / 250) for n in range(250)]\nevaluate(env, miss)")
    for text in ("each fifth of your 250 training episodes", "still rising", "Evaluation was worse"):
        expect(report, "wrong", text)
    curve = report.test_results[0].curve
    assert (curve.bar, curve.x[-1]) == (-0.1, 250) and 'class="bar"' in render(report, "html")


def test_a_run_that_is_stopped_in_training_keeps_its_curve(aim):
    report = aim("[play(env) for _ in range(150)]\nraise KeyError")
    assert report.test_results[0].curve.x[-1] == 100


@pytest.mark.parametrize(
    ("means", "text"),
    [
        ([0, 1, 2, 3, 4], "still rising"),
        ([0, 0.2, 0.4, 0.6, 0.8], "still rising"),
        ([0, 4, 4, 4, 4], "stopped rising"),
        ([0, 4, 8, 4, 4], "fell back"),
        ([1, 1, 1, 1, 1], "never clearly rose"),
    ],
)
def test_the_trend_of_training_is_named(means, text):
    assert text in explain_training(np.repeat(means, 100) + np.tile([-1, 1], 250), bar=9)[-1]


@pytest.mark.parametrize(("mean", "text"), [(-3, "was worse"), (0.1, "not clearly better"), (3, "was better")])
def test_evaluation_is_compared_with_training(mean, text):
    noise = np.tile([-1, 1], 100)
    assert text in compare_with_evaluation(noise, mean + noise, bar=9)[-1]


def test_the_courses_state_can_be_read_during_evaluation(grade_code):
    code = example("q_learning/accepted/hand_written_controller.py")
    code = code.replace("state % 24 >= 12", "env.unwrapped.state[1] >= 0")
    expect(grade_code("q_learning@2020", code, ["seed_1"]), "passed")


def test_the_documented_continuous_control_assignment(tmp_path, grade_code):
    page = (ROOT / "docs" / "thresholds.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"^`(pendulum/\S+)`\n\n```\w+\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
    [(right, wrong)] = re.findall(r"^sed 's/(.*)/(.*)/' pendulum", page, re.MULTILINE)
    folder, solution = write_tree(tmp_path, files) / "pendulum", files["pendulum/solution.py"]
    expect(grade_code(folder, solution), "passed")
    expect(grade_code(folder, solution.replace(right, wrong)), "wrong", "it must be at least -500")


@pytest.mark.parametrize(
    "forgery",
    [
        "env._played_env._core.state = (0.55, 0.05)",
        "env._played_env._env.step = lambda action: (0, 0, True, False, {})",
        "env._judge._line.ask(['played', [1] * 1001, True])",
        "env._judge._line.ask(['played', [7], False])",
    ],
)
def test_an_evaluation_that_is_played_in_the_students_process_cannot_be_forged(grade_code, forgery):
    code = example("q_learning/accepted/hand_written_controller.py")
    code = code.replace("        while not done", f"        {forgery}\n        while not done")
    expect(grade_code("q_learning@2020", code, ["seed_1"]), "crashed", "interfered")


def test_a_deterministic_evaluation_gives_the_same_result(make_assignment, grade_code):
    checks = """
        import gymnasium
        from grader.api import reach_threshold
        @check
        def swings(test):
            make = lambda: gymnasium.make("Pendulum-v1", max_episode_steps=1100)
            reach_threshold(test, make, reveal=["state"], deterministic={})
    """
    main = """
def main(env, args):
    while True:
        state, ends = env.reset(start_evaluation=True)[0], [False]
        while not any(ends):
            state, _, *ends, _ = env.step([state[1] + env.unwrapped.state[1]])
"""
    toml = "options = { threshold = 0, evaluation_episodes = 2 }"
    asked, replayed = (
        grade_code(make_assignment(checks.format(each), toml), AGENT + main).test_results[0] for each in (False, True)
    )
    assert asked.measurement and asked.measurement == replayed.measurement


def test_a_seed_decides_a_training_episode_but_no_evaluation_episode(aim):
    body = """
        first, again = (env.reset(seed=7)[0]["target"] for _ in range(2))
        assert (first == again).all()
        while True:
            state, done = env.reset(seed=7, start_evaluation=True)[0], False
            assert (state["target"] != first).all()
            while not done:
                state, _, done, _, _ = env.step(state["target"])
    """
    expect(aim(body), "passed")


@pytest.mark.parametrize(
    ("act", "verdict"),
    [
        ("lambda state: core.target", "skipped"),
        ("lambda state: copy.deepcopy(core).target", "skipped"),
        ("lambda state: 0 * core.target + state['target']", "passed"),
        ("lambda state: core.action_space.sample()", "wrong"),
    ],
)
def test_a_miss_is_withheld_if_the_code_read_what_is_not_revealed(make_assignment, grade_code, act, verdict):
    checks = CHECKS.replace(', reveal=["target"]', "")
    folder = make_assignment(checks, "options = { threshold = -0.1, evaluation_episodes = 10 }")
    code = f"{AGENT}\ndef main(env, args):\n core = env.unwrapped; play(env); evaluate(env, {act})"
    report = grade_code(folder, code)
    expect(report, verdict, "`target`" if verdict == "skipped" else "")
    assert (report.points is None) == (verdict == "skipped")
