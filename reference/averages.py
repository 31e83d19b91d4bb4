"""The two ways to average rewards or returns (Sutton and Barto, sections 2.4 and 2.5)."""

from typing import Any

import numpy as np

from reference.arrays import Floats, Ints


def incremental_mean(mean: float, reward: float, count: int) -> float:
    """Q + (R − Q)/n: the mean of `count` rewards, from the last one and the mean of those before it."""
    return mean + (reward - mean) / count


def recency_weights(step_size: float, count: int) -> Floats:
    """After n steps of Q += α(R − Q), the weight (1−α)^n of the initial value, then α(1−α)^(n−i) of each reward i."""
    weights = (1.0 - step_size) ** np.arange(count, -1, -1)
    weights[1:] *= step_size
    return np.asarray(weights, np.float64)


Entry = tuple[int, ...]  # an index into a table


class Averager:
    """A table of `values`, each an average of its targets: the plain one, or with a `step_size` a weighted one."""

    def __init__(self, shape: Entry, step_size: float = 0.0, initial: float = 0.0) -> None:
        self.step_size = step_size
        # Stored action by action, which makes a maximum over the actions of many states several times faster.
        self.values: Floats = np.full(shape, float(initial), order="F")
        self.counts: Ints = np.zeros(shape, np.int64, order="F")

    def learn(self, entry: Entry, target: float) -> None:
        """N += 1, and Q += α (target − Q)."""
        count = self.counts[entry] = self.counts.item(entry) + 1
        estimate = self.values.item(entry)
        self.values[entry] = estimate + self.rate(count, entry) * (target - estimate)

    def rate(self, count: Any, entry: Any) -> Any:
        """α, which is 1/N for the plain average. `count` includes this target, and may be an array."""
        return self.step_size or 1 / count
