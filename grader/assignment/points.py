"""From a score to whole points: the threshold, rounding and deadlines."""

import math
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

Points = int | Decimal  # an instructor may give halves


def exact(number: float) -> Fraction:
    """The fraction that a float stands for: 1/10 for 0.1, and 1/3 for 1 / 3."""
    simple = Fraction(number).limit_denominator(10**9)
    return simple if math.isclose(simple, number, rel_tol=1e-14) else Fraction(number)


def points_for(score: float, maximum: int, threshold_percent: float = 0) -> int:
    """Rounds down. As in ReCodEx, a millionth of a point is forgiven, for a check that returns 0.3333333."""
    if exact(score) * 100 < exact(threshold_percent):
        return 0
    return math.floor(exact(score) * maximum + Fraction(1, 10**6))


@dataclass(frozen=True)
class Deadlines:
    first: datetime
    points: int
    second: datetime | None = None
    late_points: int = 0
    interpolate: bool = False

    def maximum_at(self, time: datetime) -> int:
        """The points on offer. Exactly at a deadline, the next rule already applies."""
        if time < self.first:
            return self.points
        if self.second is None or time >= self.second:
            return 0
        if not self.interpolate:
            return self.late_points
        gap = self.late_points - self.points
        moved = -(-abs(gap) * (time - self.first) // (self.second - self.first))  # rounds up, in whole numbers
        return self.points + (moved if gap > 0 else -moved)
