"""Monte Carlo policy iteration on the gridworld: rollouts of a fixed length, each of which updates its first pair.

Both learners yield the values and the improved policy after each round, for ever, as `mdp.policy_iteration` does.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from reference.arrays import Floats, Ints
from reference.gridworld import GridWorld
from reference.mdp import greedy_policy
from reference.monte_carlo import discounted_returns


def exploring_starts(world: GridWorld, gamma: float, length: int) -> Iterator[tuple[Floats, Ints]]:
    """A round has one rollout from every state and action. After its first step, a rollout follows the policy."""
    starts = list(itertools.product(range(world.states), range(world.actions)))
    return _rounds(world, gamma, length, starts, lambda action: action)


def epsilon_soft(world: GridWorld, gamma: float, length: int, epsilon: float) -> Iterator[tuple[Floats, Ints]]:
    """A round has one rollout from every state. Every step is ε-greedy."""
    starts = [(state, None) for state in range(world.states)]
    return _rounds(world, gamma, length, starts, lambda action: world.epsilon_greedy(epsilon, action))


def _rounds(
    world: GridWorld, gamma: float, length: int, starts: Sequence[tuple[int, int | None]], behave: Callable[[int], int]
) -> Iterator[tuple[Floats, Ints]]:
    values, counts = np.zeros((2, world.states, world.actions))
    while True:
        policy = greedy_policy(values).tolist()
        for start, forced in starts:
            first = start, behave(policy[start]) if forced is None else forced
            reward, state = world.step(*first)
            rewards = [reward]
            for _ in range(length - 1):
                reward, state = world.step(state, behave(policy[state]))
                rewards.append(reward)
            counts[first] += 1
            values[first] += (discounted_returns(rewards, gamma)[0] - values[first]) / counts[first]
        improved = greedy_policy(values)
        yield values[np.arange(world.states), improved], improved
