"""Monte Carlo methods (Sutton and Barto, chapter 5)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reference.policies import Policy, epsilon_greedy


@dataclass
class Episode:
    """`rewards[t]` followed `actions[t]` in `states[t]`."""

    states: list[int] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)


def discounted_returns(rewards: Sequence[float], gamma: float) -> list[float]:
    """G(t) = R(t+1) + γ G(t+1), for every step."""
    returns, following = [], 0.0
    for reward in reversed(rewards):
        following = reward + gamma * following
        returns.append(following)
    return returns[::-1]


class MonteCarloControl:
    """On-policy every-visit control for ε-soft policies. `values` and `counts` are (states, actions)."""

    def __init__(self, states: int, actions: int, epsilon: float, gamma: float = 1.0) -> None:
        self.epsilon = epsilon
        self.gamma = gamma
        self.values = np.zeros((states, actions))
        self.counts = np.zeros((states, actions), np.int64)

    def policy(self, states: Sequence[int], tolerance: float = 0.0) -> Policy:
        """The action probabilities in each of `states`. They hold for a whole episode."""
        return epsilon_greedy(self.values[list(states)], self.epsilon, tolerance)

    def update(self, episode: Episode) -> None:
        """Q += (G − Q)/C for every visit."""
        returns = discounted_returns(episode.rewards, self.gamma)
        for state, action, following in zip(episode.states, episode.actions, returns, strict=True):
            self.counts[state, action] += 1
            self.values[state, action] += (following - self.values[state, action]) / self.counts[state, action]
