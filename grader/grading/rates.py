"""What some runs of a test that depends on luck say about further ones."""

import math
from typing import NamedTuple


class PassRate(NamedTuple):
    passed: int
    runs: int

    def interval(self) -> tuple[float, float]:
        """The exact 95% interval (Clopper and Pearson)."""
        return _lowest_rate(self.passed, self.runs), 1 - _lowest_rate(self.runs - self.passed, self.runs)

    def chance_of(self, more: int) -> float:
        """That `more` fresh seeds all pass, when every pass rate was equally likely beforehand (Laplace's rule)."""
        return math.prod((self.passed + 1 + run) / (self.runs + 2 + run) for run in range(more))

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{self.passed} of {self.runs} seeds (95% interval {low:.0%} to {high:.0%})"


def _lowest_rate(passed: int, runs: int) -> float:
    """The rate at which so many passes or more have a chance of 2.5%. By bisection, since a handout has no scipy."""
    if not passed:
        return 0.0
    ways = {count: math.log(math.comb(runs, count)) for count in range(passed, runs + 1)}
    low, high = 0.0, 1.0
    for _ in range(45):
        rate = (low + high) / 2
        logs = (way + count * math.log(rate) + (runs - count) * math.log1p(-rate) for count, way in ways.items())
        low, high = (rate, high) if sum(map(math.exp, logs)) < 0.025 else (low, rate)
    return low
