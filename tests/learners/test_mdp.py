import itertools

import numpy as np
import pytest

from reference.gridworld import GRIDWORLD, GridWorld
from reference.mdp import FiniteMDP, action_values, evaluate_iteratively, greedy_policy, optimal, state_values

# In state 0, action 0 earns 1 and stays; action 1 earns 4 and ends. The terminal state's own row must be ignored.
STAY_OR_LEAVE = FiniteMDP(
    np.array([[[1.0, 0], [0, 1]], [[1, 0], [1, 0]]]), np.array([[[1.0, 0], [0, 4]], [[9, 9], [9, 9]]]), terminal=(1,)
)


def random_mdp(seed):
    rng = np.random.default_rng(seed)
    return FiniteMDP(rng.dirichlet(np.ones(4), (4, 3)), rng.normal(size=(4, 3, 4)), terminal=(2,))


def test_values_of_a_deterministic_policy():
    assert state_values(STAY_OR_LEAVE, np.array([0, 0]), 0.5) == pytest.approx([2, 0])
    assert action_values(STAY_OR_LEAVE, np.array([0, 0]), 0.5) == pytest.approx(np.array([[2, 4], [0, 0]]))


def test_undiscounted_values_of_a_stochastic_policy():
    policy = np.full((2, 2), 0.5)
    assert state_values(STAY_OR_LEAVE, policy, 1) == pytest.approx([5, 0])
    assert (policy == 0.5).all()


@pytest.mark.parametrize("in_place", [False, True])
def test_sweeps_converge_to_the_exact_values(in_place):
    mdp, policy = random_mdp(0), np.tile([0.2, 0.5, 0.3], (4, 1))
    swept = evaluate_iteratively(mdp, policy, 0.9, np.ones(4), 200, in_place)
    assert swept == pytest.approx(state_values(mdp, policy, 0.9))


@pytest.mark.parametrize("gamma", [0.3, 1])
def test_no_policy_beats_the_optimal_one(gamma):
    mdp = random_mdp(1)
    every = [state_values(mdp, np.array(policy), gamma) for policy in itertools.product(range(3), repeat=4)]
    assert optimal(mdp, gamma)[0] == pytest.approx(np.max(every, axis=0))


def test_near_ties_go_to_the_first_action():
    assert greedy_policy(np.array([[0, 1, 1 + 1e-7], [0, 1, 1 + 1e-5]])).tolist() == [1, 2]


def test_the_sampled_gridworld_follows_its_tables():
    world = GridWorld(0)
    rewards, next_states = zip(*(world.step(10, 3) for _ in range(10_000)), strict=True)
    assert np.bincount(next_states) / 10_000 == pytest.approx(GRIDWORLD.transitions[10, 3], abs=0.02)
    assert list(rewards) == GRIDWORLD.rewards[10, 3, list(next_states)].tolist()
