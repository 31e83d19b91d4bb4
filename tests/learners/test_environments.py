import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from grader.api import EvaluationEnv
from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from
from grader.sandbox.worker.actions import InvalidAction, checked_action

with importing_from(BUNDLED / "q_learning"):
    from _npfl.binning import unrounded_edge
    from _npfl.cartpole import DiscreteCartPole
    from _npfl.mountain_car import DiscreteMountainCar


def course_state(observation, ranges, bins):
    digits = [
        np.digitize(value, np.linspace(*ends, bins + 1)[1:-1]) for value, ends in zip(observation, ranges, strict=True)
    ]
    return np.ravel_multi_index(digits, [bins] * len(digits))


def compare_step_for_step(ours, theirs, ranges, bins, policy, episodes):
    """Returns how the episodes ended."""
    rng, endings = np.random.default_rng(0), set()
    for episode in range(episodes):
        seed = 5 if episode == 0 else None
        observation = theirs.reset(seed=seed)[0]
        assert ours.reset(seed=seed)[0] == course_state(observation, ranges, bins)
        outcome = [0, False, False]
        while not any(outcome[1:]):
            action = int(rng.integers(ours.action_space.n)) if episode % 2 else policy(observation)
            observation, *outcome, _ = theirs.step(action)
            assert ours.step(action) == (course_state(observation, ranges, bins), *outcome, {})
            assert ours.state == tuple(theirs.unwrapped.state)
        endings.add(tuple(outcome[1:]))
    return endings


@pytest.mark.parametrize("angle", [0.2, 0.5])
def test_cartpole_matches_gymnasium_step_for_step(angle):
    ranges = [(-2.4, 2.4), (-3, 3), (-angle, angle), (-2, 2)]
    ours, theirs = DiscreteCartPole(angle_range=angle), gymnasium.make("CartPole-v1")
    endings = compare_step_for_step(ours, theirs, ranges, 8, lambda o: int(o[2] + 0.3 * o[3] + 0.05 * o[1] > 0), 16)
    assert endings >= {(True, False), (False, True)}


def test_mountain_car_matches_gymnasium_step_for_step():
    ours, theirs = DiscreteMountainCar(), gymnasium.make("MountainCar-v0", max_episode_steps=1000)
    endings = compare_step_for_step(ours, theirs, [(-1.2, 0.6), (-0.07, 0.07)], 24, lambda o: 2 * int(o[1] >= 0), 10)
    assert endings >= {(True, False), (False, True)}


@given(st.floats(-10, 10))
def test_moved_edges_bin_as_a_float32_cast_does(cut):
    edge = unrounded_edge(cut)
    assert float(np.float32(math.nextafter(edge, -math.inf))) < cut <= float(np.float32(edge))


@pytest.mark.parametrize("make", [DiscreteCartPole, DiscreteMountainCar])
def test_gymnasium_accepts_our_environments(make):
    check_env(make(), skip_render_check=True)


@pytest.mark.parametrize("action", [-1, 4, 1.0, None, "1", np.array([1, 2])])
def test_invalid_actions_are_refused(action):
    with pytest.raises(InvalidAction):
        checked_action(action, 4)


def finish(env):
    while not any(env.step(0)[2:4]):
        pass


def test_evaluation_ends_the_program_after_its_last_episode():
    env = EvaluationEnv(DiscreteCartPole(), seed=1, evaluate_for=2)
    for options in ({}, {"logging": False}, {"options": {"start_evaluation": True}}):
        env.reset(**options)
        finish(env)
    assert env.episode == 2
    env.reset()
    with pytest.raises(SystemExit):
        finish(env)


def test_the_evaluation_protocol_refuses_misuse():
    env = EvaluationEnv(DiscreteCartPole(), seed=1)
    with pytest.raises(RuntimeError, match="before env.step"):
        env.step(0)
    with pytest.raises(RuntimeError, match="without a seed"):
        env.reset(seed=1)
    env.reset()
    env.reset(start_evaluation=True)
    with pytest.raises(RuntimeError, match="played to its end"):
        env.reset()
