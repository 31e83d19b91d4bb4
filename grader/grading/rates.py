"""What some runs of a test that depends on luck say about further ones."""

import math
from typing import NamedTuple


class PassRate(NamedTuple):
    passed: int
    runs: int

    def interval(self) -> tuple[float, float]:
        """The exact 95% interval (Clopper and Pearson)."""
        from scipy.special import betaincinv

        failed = self.runs - self.passed
        low = betaincinv(self.passed, failed + 1, 0.025) if self.passed else 0
        high = betaincinv(self.passed + 1, failed, 0.975) if failed else 1
        return float(low), float(high)

    def chance_of(self, more: int) -> float:
        """That `more` fresh seeds all pass, when every pass rate was equally likely beforehand (Laplace's rule)."""
        return math.prod((self.passed + 1 + run) / (self.runs + 2 + run) for run in range(more))

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{self.passed} of {self.runs} seeds (95% interval {low:.0%} to {high:.0%})"
