"""Monte Carlo methods (Sutton and Barto, chapter 5).

A state is a number or, as in Blackjack, a tuple of numbers. A learner's `states` is then their count, or a shape.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from reference.arrays import Floats, Ints
from reference.averages import Averager, Entry
from reference.behaviour import EpsilonGreedy
from reference.trace import RecordedEpisode


def discounted_returns(rewards: Sequence[float], gamma: float) -> list[float]:
    """G(t) = R(t+1) + γ G(t+1), for every step."""
    returns, following = [], 0.0
    for reward in reversed(rewards):
        following = reward + gamma * following
        returns.append(following)
    return returns[::-1]


def _as_tuple(state: int | Entry) -> Entry:
    return state if isinstance(state, tuple) else (state,)


class MonteCarlo(Averager, ABC):
    """A table of `values`, each the mean of the returns that followed its visits."""

    def __init__(self, shape: Entry, gamma: float, first_visit: bool, step_size: float = 0.0) -> None:
        super().__init__(shape, step_size)
        self.gamma = gamma
        self.first_visit = first_visit

    @abstractmethod
    def entries(self, episode: RecordedEpisode) -> list[Entry]:
        """The entry that each step visits."""

    def returns(self, rewards: list[float]) -> list[float]:
        return discounted_returns(rewards, self.gamma)

    def visits(self, episode: RecordedEpisode) -> list[tuple[Entry, float]]:
        """The visits that count and their returns, from the last step back."""
        visits = list(zip(self.entries(episode), self.returns(episode.rewards), strict=True))[::-1]
        # Going backwards, an entry's first visit is the last one to be written.
        return list(dict(visits).items()) if self.first_visit else visits

    def update(self, episode: RecordedEpisode) -> None:
        for entry, following in self.visits(episode):
            self.learn(entry, following)

    def update_many(self, entries: Ints, returns: Floats) -> None:
        """Averages in the visits of many episodes at once. `entries` has a row for each return."""
        shape, size = self.values.shape, self.values.size
        flat = np.ravel_multi_index(tuple(entries.T), shape)
        visits = np.bincount(flat, minlength=size).reshape(shape)
        self.counts += visits
        totals = np.bincount(flat, returns, size).reshape(shape)
        self.values += (totals - visits * self.values) / np.maximum(self.counts, 1)


class MonteCarloPrediction(MonteCarlo):
    """Estimates V, for whatever policy played the episodes."""

    def __init__(self, states: int | Entry, gamma: float = 1.0, first_visit: bool = True) -> None:
        super().__init__(_as_tuple(states), gamma, first_visit)

    def entries(self, episode: RecordedEpisode) -> list[Entry]:
        return list(map(_as_tuple, episode.states))


class MonteCarloControl(MonteCarlo):
    """On-policy control for ε-soft policies, every-visit by default. `values` and `counts` are (states, actions)."""

    def __init__(
        self,
        states: int | Entry,
        actions: int,
        epsilon: float,
        gamma: float = 1.0,
        first_visit: bool = False,
        step_size: float = 0.0,
    ) -> None:
        super().__init__((*_as_tuple(states), actions), gamma, first_visit, step_size)
        self.behaviour = EpsilonGreedy(epsilon)

    def entries(self, episode: RecordedEpisode) -> list[Entry]:
        return [(*_as_tuple(state), action) for state, action in zip(episode.states, episode.actions, strict=True)]


class ExploringStarts(MonteCarloControl):
    """First-visit control that is greedy on every step but the first, which `starts` gives."""

    def __init__(self, states: int | Entry, actions: int, gamma: float = 1.0) -> None:
        super().__init__(states, actions, 0.0, gamma, first_visit=True)

    def starts(self, states: Ints, episodes: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """For each episode, one of `states` and a first action. All pairs are equally likely."""
        return states[rng.integers(len(states), size=episodes)], rng.integers(self.values.shape[-1], size=episodes)
