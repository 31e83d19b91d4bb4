"""From a score to whole points: the threshold, rounding, deadlines and the choice among attempts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

Points = int | Decimal  # an instructor may give halves


def points_for(score: float, maximum: int, threshold_percent: float = 0) -> int:
    """Rounds down. The small addition keeps 0.29 × 100 from becoming 28."""
    if score < threshold_percent / 100:
        return 0
    return math.floor(score * maximum + 0.000001)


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


@dataclass(frozen=True)
class Attempt:
    id: int
    points: int | None  # None when the grader failed
    overridden_points: Points | None = None
    bonus_points: Points = 0
    accepted: bool = False

    @property
    def total(self) -> Points:
        return ((self.points or 0) if self.overridden_points is None else self.overridden_points) + self.bonus_points


def best_attempt(attempts: Iterable[Attempt]) -> Attempt | None:
    """An accepted attempt wins; otherwise the highest total, then the newest, which has the greatest id."""
    graded = (attempt for attempt in attempts if (attempt.points, attempt.overridden_points) != (None, None))
    return max(graded, key=lambda one: (one.accepted, one.total, one.id), default=None)
