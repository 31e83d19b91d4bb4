"""An instructor's own learner, environment and random function, kept in modules of the assignment's folder."""

import pytest
from support import example, verdicts

ENVIRONMENTS = """
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Dict, Discrete

    class Corridor(gymnasium.Env):
        '''Hands out one dictionary over and over, and takes a force.'''
        observation_space = Dict(place=Box(-9, 9, (1,)))
        action_space = Box(-1, 1, ())

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.seen = {"place": np.zeros(1, np.float32)}
            return self.seen, {}

        def step(self, force):
            self.seen["place"] += force
            return self.seen, float(force), bool(abs(self.seen["place"][0]) >= 3), False, {}

    class TwoForces(gymnasium.ActionWrapper):
        action_space = Discrete(2)

        def action(self, action):
            return 2 * action - 1

    def corridor():
        return gymnasium.wrappers.TimeLimit(TwoForces(Corridor()), 8)
"""

# Monte Carlo with a constant step, which the package does not have.
LEARNER = """
    import numpy as np
    from grader.api import epsilon_greedy

    class ConstantStep:
        def __init__(self, run):
            self.flags = run.flags
            self.values = np.zeros((run.env.observation_space.n, run.env.action_space.n))

        def policy(self, states, tolerance):
            return epsilon_greedy(self.values[states], self.flags["epsilon"], tolerance)

        def update(self, episode):
            following = 0
            for state, action, reward in reversed(list(zip(episode.states, episode.actions, episode.rewards))):
                following = self.flags["gamma"] * following + reward
                self.values[state, action] += 0.25 * (following - self.values[state, action])
"""
AUDIT = """
    import gymnasium
    from learner import ConstantStep
    from grader.api import EPSILON_GREEDY_MISTAKES
    from grader.api import EpisodicAudit
    from grader.api import play_episodes

    @check
    def only(test):
        [name] = (name for name in gymnasium.registry if name.startswith("CliffWalking-v"))
        env = gymnasium.make(name, max_episode_steps=15)
        run = play_episodes(test, env, {"episodes": 60, "epsilon": 0.3, "gamma": 0.9})
        EpisodicAudit(ConstantStep, choice_mistakes=EPSILON_GREEDY_MISTAKES).everything(test, run)
"""
AVERAGING = example("mc_control/solution.py")
CONSTANT_STEP = AVERAGING.replace("/ counts[state, action]", "* 0.25")


@pytest.mark.parametrize(
    ("code", "verdict", "diagnosis"),
    [
        (CONSTANT_STEP, "passed", None),
        (AVERAGING, "wrong", None),
        (CONSTANT_STEP.replace("< args.epsilon", "< 0"), "wrong", "never_explores"),
    ],
    ids=["right", "another learner", "never explores"],
)
def test_an_own_learner_is_the_model_in_a_stock_environment(make_assignment, grade_code, code, verdict, diagnosis):
    [result] = grade_code(make_assignment(AUDIT, learner=LEARNER), code).test_results
    assert (result.verdict, result.diagnosis_name) == (verdict, diagnosis)


PUSHES = """
    import argparse
    parser = argparse.ArgumentParser()
    def main(env, args):
        while True:
            state, _ = env.reset(options={{"start_evaluation": True}})
            assert state["place"] == 0
            while not any(env.step({action})[2:4]):
                pass
"""


@pytest.mark.parametrize(("action", "verdict", "mean"), [(1, "passed", 3), (0, "wrong", -3)])
def test_an_own_environment_sets_a_threshold(make_assignment, grade_code, action, verdict, mean):
    checks = """
        from environments import corridor
        from grader.api import reach_threshold
        @check
        def only(test):
            reach_threshold(test, corridor)
    """
    folder = make_assignment(checks, "options = {threshold = 3, evaluation_episodes = 5}", environments=ENVIRONMENTS)
    [result] = grade_code(folder, PUSHES.format(action=action)).test_results
    assert (result.verdict, result.measurement.value) == (verdict, mean)


def test_states_are_recorded_as_they_were_seen(make_assignment, grade_code):
    checks = """
        from environments import corridor
        from grader.api import expect_equal
        from grader.api import play_episodes
        @check
        def only(test):
            [episode] = play_episodes(test, corridor(), {"episodes": 1}).episodes
            expect_equal([state["place"][0] for state in [*episode.states, episode.last_state]], [0, 1, 2, 3])
    """
    code = PUSHES.format(action=1).replace("while True", "for _ in range(args.episodes)")
    [result] = grade_code(make_assignment(checks, environments=ENVIRONMENTS), code).test_results
    assert (result.verdict, result.message) == ("passed", "")


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("2 * np.random.binomial(steps, 0.5) - steps", "passed"), ("np.random.choice(range(-6, 7, 2))", "wrong")],
)
def test_a_random_function_is_held_against_the_references_samples(make_assignment, grade_code, body, verdict):
    checks = """
        from walks import walk
        from grader.api import Call
        from grader.api import expect_same_law
        @check
        def only(test):
            expect_same_law(test, Call("main", 6), lambda rng: walk(6, rng), samples=1000)
    """
    folder = make_assignment(checks, walks="def walk(steps, rng): return rng.choice([-1, 1], steps).sum()")
    assert verdicts(grade_code(folder, f"import numpy as np\ndef main(steps): return {body}")) == {"only": verdict}
