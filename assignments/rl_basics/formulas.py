"""The functions of the task that the reference has only in another form."""

from collections.abc import Sequence

from reference.arrays import Floats
from reference.monte_carlo import discounted_returns
from reference.policies import epsilon_greedy


def discounted_return(rewards: Sequence[float], gamma: float) -> float:
    return discounted_returns(rewards, gamma)[0] if rewards else 0.0


def epsilon_greedy_probabilities(values: Floats, epsilon: float) -> Floats:
    return epsilon_greedy(values, epsilon).probabilities
