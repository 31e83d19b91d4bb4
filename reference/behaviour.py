"""How a learner acts on its action values. A behaviour gives the policy of many choices in one vectorised call."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Bools, Floats, Ints
from reference.policies import Policy, best_actions, sample, sample_epsilon_greedy, softmax


class Situations(NamedTuple):
    """What a behaviour may look at. Each field has a row for each choice."""

    values: Floats  # (choices, actions): the learner's action values at that moment
    states: Sequence[Any]
    steps: Ints  # how many steps the run has had
    episodes: Ints  # how many episodes the run has finished
    episode_steps: Ints  # how many steps this episode has had


class Behaviour(ABC):
    """A way to act. For one of your own, subclass this and write `policy`."""

    has_greedy_step = False  # if not, there are no ties to break, and every probability binds
    uses_values = True

    @abstractmethod
    def policy(self, situations: Situations, tolerance: float | Floats = 0.0) -> Policy:
        """The action probabilities of each choice. Values within `tolerance` count as tied."""

    def act(self, situations: Situations, rng: np.random.Generator) -> Ints:
        """Draws an action for each choice."""
        return sample(self.policy(situations).probabilities, rng)


@dataclass
class EpsilonGreedy(Behaviour):
    """With probability ε any action, and otherwise one with the highest value. At ε = 0 it is greedy."""

    epsilon: float = 0.0
    has_greedy_step = True

    def rate(self, situations: Situations) -> float | Floats:
        """The chance of exploring: one for all choices, or one for each. Override it for a schedule."""
        return self.epsilon

    def greedy(self, situations: Situations, tolerance: float | Floats) -> Bools:
        """The actions that a greedy step may take."""
        return best_actions(situations.values, tolerance)

    def exploring(self, situations: Situations) -> float | Floats:
        """The action probabilities of an exploring step."""
        return 1 / int(situations.values.shape[1])

    def policy(self, situations: Situations, tolerance: float | Floats = 0.0) -> Policy:
        rate = np.minimum(self.rate(situations), 1.0).reshape(-1, 1)
        greedy = self.greedy(situations, tolerance)
        greedy_share = (1 - rate) / np.maximum(greedy.sum(axis=1, keepdims=True), 1)
        probabilities = greedy * greedy_share + rate * self.exploring(situations)
        # At ε = 1 no step is greedy, so there is no tie to break.
        return Policy(probabilities, greedy & (rate < 1))

    def act(self, situations: Situations, rng: np.random.Generator) -> Ints:
        return sample_epsilon_greedy(situations.values, self.rate(situations), rng)


@dataclass
class DecayingEpsilonGreedy(EpsilonGreedy):
    """ε is multiplied by `decay` after every step, but never falls below `floor`."""

    decay: float = 1.0
    floor: float = 0.0

    def rate(self, situations: Situations) -> Floats:
        return np.maximum(self.epsilon * float(self.decay) ** situations.steps, self.floor)


class Drawn(Behaviour):
    """A behaviour without a greedy step. For one of your own, subclass this and write `probabilities`."""

    @abstractmethod
    def probabilities(self, situations: Situations) -> Floats:
        """The chance of each action: (choices, actions)."""

    def policy(self, situations: Situations, tolerance: float | Floats = 0.0) -> Policy:
        probabilities = self.probabilities(situations)
        return Policy(probabilities, np.zeros_like(probabilities, bool))


@dataclass
class Softmax(Drawn):
    """Each action with a probability in proportion to exp(value / temperature)."""

    temperature: float = 1.0

    def probabilities(self, situations: Situations) -> Floats:
        return softmax(situations.values, self.temperature)


class Fixed(Drawn):
    """Acts by given probabilities, whatever it has learnt: one row for all states, or a table with a row for each."""

    uses_values = False

    def __init__(self, probabilities: ArrayLike) -> None:
        self.table = np.asarray(probabilities, np.float64)

    def probabilities(self, situations: Situations) -> Floats:
        choices = len(situations.steps)
        if self.table.ndim == 1:
            return np.tile(self.table, (choices, 1))
        # A state may be a tuple, which indexes several axes.
        rows: Floats = self.table[tuple(np.reshape(situations.states, (choices, -1)).astype(np.int64).T)]
        return rows
