"""Off-policy Monte Carlo prediction by importance sampling (Sutton and Barto, sections 5.5 and 5.6)."""

import numpy as np

from reference.arrays import Floats
from reference.behaviour import Fixed
from reference.monte_carlo import discounted_returns
from reference.trace import RecordedEpisode


class ImportanceSampling:
    """Estimates the state values of `target` from episodes of `behaviour`. Both are (states, actions) probabilities."""

    def __init__(
        self, target: Floats, behaviour: Floats, gamma: float = 1.0, weighted: bool = True, first_visit: bool = False
    ) -> None:
        if (target[behaviour == 0] > 0).any():
            raise ValueError("The behaviour policy must cover every action of the target policy.")
        self.behaviour = Fixed(behaviour)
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

    def returns(self, rewards: list[float]) -> list[float]:
        return discounted_returns(rewards, self.gamma)

    def weights(self, episode: RecordedEpisode) -> list[float]:
        """W(t) = Π π(A(k) | S(k)) / b(A(k) | S(k)), over the steps k from t to the last."""
        weights, weight = [], 1.0
        for state, action in zip(reversed(episode.states), reversed(episode.actions), strict=True):
            weight *= self.ratios[state][action]
            weights.append(weight)
        return weights[::-1]

    def visits(self, episode: RecordedEpisode) -> list[tuple[int, float, float]]:
        """The state, return and weight of each step, from the last one back."""
        return list(zip(episode.states, self.returns(episode.rewards), self.weights(episode), strict=True))[::-1]

    def update(self, episode: RecordedEpisode) -> None:
        visits = self.visits(episode)
        if self.first_visit:
            # Going backwards, a state's first visit is the last one to be written.
            visits = list({visit[0]: visit for visit in visits}.values())
        for state, following, weight in visits:
            self.totals[state] += weight * following
            self.divisors[state] += weight if self.weighted else 1
