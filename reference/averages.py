"""The two ways to average rewards (Sutton and Barto, sections 2.4 and 2.5)."""

import numpy as np

from reference.arrays import Floats


def incremental_mean(mean: float, reward: float, count: int) -> float:
    """Q + (R − Q)/n: the mean of `count` rewards, from the last one and the mean of those before it."""
    return mean + (reward - mean) / count


def recency_weights(step_size: float, count: int) -> Floats:
    """After n steps of Q += α(R − Q), the weight (1−α)^n of the initial value, then α(1−α)^(n−i) of each reward i."""
    weights = (1.0 - step_size) ** np.arange(count, -1, -1)
    weights[1:] *= step_size
    return np.asarray(weights, np.float64)
