"""Finite MDPs and dynamic programming (Sutton and Barto, chapters 3 and 4): the ground truth for the other learners.

A policy is either one action for each state, (states,), or action probabilities, (states, actions).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reference.arrays import Floats, Ints
from reference.policies import best_actions

TIE = 1e-6


@dataclass(frozen=True, eq=False)
class FiniteMDP:
    """Terminal states absorb: whatever their rows of the tables say, nothing more is earned in them."""

    transitions: Floats  # (states, actions, next states): probabilities
    rewards: Floats  # (states, actions, next states): the expected reward of each transition
    terminal: tuple[int, ...] = ()

    @property
    def states(self) -> int:
        return int(self.transitions.shape[0])

    @property
    def actions(self) -> int:
        return int(self.transitions.shape[1])

    def look_ahead(self, values: Floats, gamma: float) -> Floats:
        """q(s, a) = Σ p(s' | s, a) (r + γ v(s')), as (states, actions)."""
        action_values: Floats = (self.transitions * (self.rewards + gamma * values)).sum(axis=-1)
        action_values[list(self.terminal)] = 0
        return action_values

    def following(self, policy: Ints | Floats) -> tuple[Floats, Floats]:
        """The Markov chain under a policy: its transitions, (states, next states), and mean rewards, (states,)."""
        weights = np.eye(self.actions)[np.asarray(policy, np.int64)] if np.ndim(policy) == 1 else np.array(policy)
        weights[list(self.terminal)] = 0
        weighted = weights[:, :, None] * self.transitions
        return weighted.sum(axis=1), (weighted * self.rewards).sum(axis=(1, 2))


def state_values(mdp: FiniteMDP, policy: Ints | Floats, gamma: float) -> Floats:
    """Solves v = r + γ P v. At γ = 1 the policy must reach a terminal state from everywhere."""
    transitions, rewards = mdp.following(policy)
    return np.linalg.solve(np.eye(mdp.states) - gamma * transitions, rewards).astype(np.float64)


def action_values(mdp: FiniteMDP, policy: Ints | Floats, gamma: float) -> Floats:
    """The exact value of taking each action and then following the policy, as (states, actions)."""
    return mdp.look_ahead(state_values(mdp, policy, gamma), gamma)


def evaluate_iteratively(
    mdp: FiniteMDP, policy: Ints | Floats, gamma: float, values: Floats, sweeps: int, in_place: bool = False
) -> Floats:
    """Applies v ← r + γ P v to a copy of `values`. In place, each state sees the new values of those before it."""
    transitions, rewards = mdp.following(policy)
    values = np.array(values, np.float64)
    for _ in range(sweeps):
        if in_place:
            for state in range(mdp.states):
                values[state] = rewards[state] + gamma * (transitions[state] @ values)
        else:
            values = rewards + gamma * (transitions @ values)
    return values


def greedy_policy(action_values: Floats, tolerance: float = TIE) -> Ints:
    """In each state, the first action within `tolerance` of the best."""
    policy: Ints = best_actions(action_values, tolerance).argmax(axis=-1)
    return policy


def policy_iteration(
    mdp: FiniteMDP, gamma: float, sweeps: int | None = None, in_place: bool = False, tolerance: float = TIE
) -> Iterator[tuple[Floats, Ints]]:
    """Yields the values and the improved policy after each round, for ever. Values start at 0, the policy at action 0.

    A round evaluates exactly, or by `sweeps` sweeps from the values of the round before.
    """
    values, policy = np.zeros(mdp.states), np.zeros(mdp.states, np.int64)
    while True:
        if sweeps is None:
            values = state_values(mdp, policy, gamma)
        else:
            values = evaluate_iteratively(mdp, policy, gamma, values, sweeps, in_place)
        policy = greedy_policy(mdp.look_ahead(values, gamma), tolerance)
        yield values, policy


def optimal(mdp: FiniteMDP, gamma: float) -> tuple[Floats, Ints]:
    """The optimal values and an optimal policy. At γ = 1 every policy must reach a terminal state."""
    seen = set()
    rounds = policy_iteration(mdp, gamma)
    while True:
        _, policy = next(rounds)
        # Any repeat ends the search, since nearly tied policies can take turns.
        if policy.tobytes() in seen:
            return state_values(mdp, policy, gamma), policy
        seen.add(policy.tobytes())
