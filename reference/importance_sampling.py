"""Off-policy Monte Carlo prediction by importance sampling (Sutton and Barto, sections 5.5 and 5.6)."""

from collections.abc import Iterable

import numpy as np

from reference.arrays import Floats
from reference.monte_carlo import Episode, discounted_returns


class ImportanceSampling:
    """Estimates the state values of `target` from episodes of `behaviour`. Both are (states, actions) probabilities."""

    def __init__(
        self, target: Floats, behaviour: Floats, gamma: float = 1.0, weighted: bool = True, first_visit: bool = False
    ) -> None:
        if (target[behaviour == 0] > 0).any():
            raise ValueError("The behaviour policy must cover every action of the target policy.")
        self.gamma = gamma
        self.weighted = weighted
        self.first_visit = first_visit
        self.ratios: list[list[float]] = (target / np.where(behaviour > 0, behaviour, 1)).tolist()
        self.totals = [0.0] * len(target)  # Σ W G
        self.divisors = [0.0] * len(target)  # Σ W if weighted, and else the number of visits

    @property
    def values(self) -> Floats:
        """A state without evidence has the value 0."""
        divisors = np.array(self.divisors)
        values: Floats = np.array(self.totals) / np.where(divisors > 0, divisors, 1)
        return values

    def weights(self, episode: Episode) -> list[float]:
        """W(t) = Π π(A(k) | S(k)) / b(A(k) | S(k)), over the steps k from t to the last."""
        weights, weight = [], 1.0
        for state, action in zip(reversed(episode.states), reversed(episode.actions), strict=True):
            weight *= self.ratios[state][action]
            weights.append(weight)
        return weights[::-1]

    def visits(self, episode: Episode) -> Iterable[tuple[int, float, float]]:
        """The state, return and weight of each step."""
        return zip(episode.states, discounted_returns(episode.rewards, self.gamma), self.weights(episode), strict=True)

    def update(self, episode: Episode) -> None:
        seen = set()
        for state, following, weight in self.visits(episode):
            if not (self.first_visit and state in seen):
                self.totals[state] += weight * following
                self.divisors[state] += weight if self.weighted else 1
            seen.add(state)
