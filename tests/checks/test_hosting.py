"""Environments that the judge hosts: their spaces, their copies, and students' threads."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from support import example

from grader.assignment.loading import find_assignment
from grader.checks.host import Host
from grader.sandbox import wire
from grader.sandbox.worker.actions import InvalidAction
from grader.sandbox.worker.hosted import HostedEnv

SHAPES = array_shapes(min_dims=0, max_dims=3, max_side=3)
SIMPLE_SPACES = st.one_of(
    st.builds(spaces.Discrete, st.integers(1, 9), start=st.integers(-3, 3)),
    st.builds(
        spaces.Box, st.sampled_from([-np.inf, -2]), st.sampled_from([0.3, np.inf]), SHAPES, st.sampled_from("fd")
    ),
    st.builds(spaces.Box, st.just(-5), st.just(5), SHAPES, st.sampled_from([np.int8, np.int32, np.int64])),
    st.just(spaces.Box(0, 255, (84, 84, 3), np.uint8)),
    st.builds(spaces.MultiDiscrete, st.sampled_from([[3], [2, 5], [[2, 3], [4, 5]]])),
    st.just(spaces.MultiDiscrete([3, 3], np.int32, start=[-1, 4])),
    st.builds(spaces.MultiBinary, st.sampled_from([1, 4, (2, 3)])),
    st.builds(spaces.Text, st.integers(1, 5)),
)
SPACES = st.recursive(
    SIMPLE_SPACES,
    lambda inner: (
        st.builds(spaces.Tuple, st.lists(inner, min_size=1, max_size=3))
        | st.builds(spaces.Dict, st.dictionaries(st.text("ab", min_size=1), inner, min_size=1, max_size=3))
    ),
    max_leaves=5,
)


class Echo(gymnasium.Env):
    """Shows each action as the next observation."""

    def __init__(self, space):
        self.observation_space = self.action_space = space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return None, {"draw": self.np_random.random()}

    def step(self, action):
        return action, 0.0, False, False, {"draw": self.np_random.random()}


def connected(env):
    """A host, and the student's end of it, with the real encodings between them."""
    host = Host(env, seed=1)

    def ask(question):
        return pickle.loads(pickle.dumps(host.answer(wire.decode(wire.encode(wire.Asked(question))).question)))

    hosted = HostedEnv(ask, *host.spaces_for_student(2))
    hosted.reset()
    return host, hosted


def as_it_arrives(space, value):
    """A Discrete action arrives as an int, and the scalar of a Box without axes as an array."""
    if isinstance(space, spaces.Dict):
        return {key: as_it_arrives(space[key], part) for key, part in value.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(map(as_it_arrives, space, value))
    if isinstance(space, spaces.Box):
        return np.asarray(value)
    return int(value) if isinstance(space, spaces.Discrete) else value


@given(SPACES, st.integers(0, 1000))
def test_every_kind_of_space_crosses_the_channel_unchanged(space, seed):
    _, env = connected(Echo(space))
    assert env.action_space == env.observation_space == space
    space.seed(seed)
    action = space.sample()
    assert data_equivalence(env.step(action)[0], as_it_arrives(space, action), exact=True)


@pytest.mark.parametrize(
    ("space", "action", "reason"),
    [
        (spaces.Discrete(3, start=1), 0, "from 1 to 3"),
        (spaces.Discrete(3), 1.0, "whole number"),
        (spaces.Box(-1, 1, (2,)), [0.5], "its shape is (1,), not (2,)"),
        (spaces.Box(-1, 1, (2,)), [0.5, np.nan], "NaN"),
        (spaces.Box(-1, 1, (2,)), [[0.5], 1], "cannot be read as an array"),
        (spaces.Box(0, 255, (1,), np.uint8), [256], "within the bounds"),
        (spaces.MultiDiscrete([2, 3]), [1, 3], "within the bounds"),
        (spaces.MultiBinary(2), [0.5, 1], "whole numbers"),
        (spaces.MultiBinary(1), None, "must hold numbers"),
        (spaces.Tuple([spaces.Discrete(2)] * 2), 1, "tuple of 2 parts"),
        (spaces.Dict(move=spaces.Discrete(2)), {"mov": 1}, "the keys ['move']"),
    ],
)
def test_an_invalid_action_is_refused_at_both_ends(space, action, reason):
    host, env = connected(Echo(space))
    with pytest.raises(InvalidAction) as refusal:
        env.step(action)
    assert str(space) in str(refusal.value) and reason in str(refusal.value)
    with pytest.raises(wire.BadEvidence):
        host.answer(["step", action])


def test_continuous_actions_are_clipped_and_may_be_a_batch_of_one():
    _, env = connected(Echo(spaces.Box(-1, 1, (2,))))
    assert env.step([[1e300, -0.5]])[0].tolist() == [1, -0.5]


def test_a_copy_is_not_recorded_and_gives_nothing_away():
    (host, env), (_, untouched) = connected(Echo(spaces.Discrete(2))), connected(Echo(spaces.Discrete(2)))
    draws = set()
    for _ in range(300):  # more than the judge keeps at once
        twin = copy.deepcopy(env)
        with pytest.raises(RuntimeError, match="A copy does not take over"):
            twin.step(0)
        draws |= {twin.reset()[1]["draw"], twin.step(1)[4]["draw"]}
    assert [episode.actions for episode in host.episodes] == [[]]
    draw = env.step(0)[4]["draw"]
    assert draw == untouched.step(0)[4]["draw"] and draw not in draws and len(draws) == 600


EVALUATES_ON_COPIES = """
import copy, sys, threading
from concurrent.futures import ThreadPoolExecutor
train = main

def try_out(env):
    env.reset()
    for _ in range(20):
        if any(env.step(0)[2:4]):
            env.reset()

def main(env, args):
    sys.setswitchinterval(1e-6)
    copies = [copy.deepcopy(env) for _ in range(5)]
    threading.Thread(target=lambda env: [try_out(env) for _ in range(1000)], args=[copies.pop()], daemon=True).start()
    with ThreadPoolExecutor(4) as pool:
        trials = pool.map(try_out, copies)
        values = train(env, args)
        list(trials)
    return values
"""


def test_threads_may_evaluate_on_copies_while_an_audited_run_goes_on(grade_code):
    first = next(iter(find_assignment("mc_control").tests))
    [result] = grade_code("mc_control", example("mc_control/solution.py") + EVALUATES_ON_COPIES, [first]).test_results
    assert result.verdict == "passed", result.message
