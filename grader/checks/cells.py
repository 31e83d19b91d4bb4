"""Sorts the results of a random function into a few cells, so that one test serves every kind of result."""

import functools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from grader.checks.sequences import Group
from grader.checks.values import show
from reference.arrays import Floats, Ints

MAX_OUTCOMES = 64
_MAX_DEPTH = 6
_ROUNDING = 1e-6  # what float32 may do to a result

# Where a continuous law is cut, as shares of it. The first cuts make the plainest messages and the best pairs.
LEVELS = np.array(
    [0.5, 0.25, 0.75, 0.1, 0.9, *(n / 20 for n in (1, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14, 16, 17, 19))]
    + [0.002, 0.01, 0.99, 0.998]
)


def plain(value: Any, depth: int = 0) -> Hashable:
    """One hashable form for a result, whichever types it came in."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist() if value.size else ()
    if isinstance(value, int | float | str | None):
        return value
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda item: show(item[0]))
    if isinstance(value, list | tuple) and depth < _MAX_DEPTH:
        items = tuple(plain(item, depth + 1) for item in value)
        return items[0] if len(items) == 1 else items
    return show(value)


class Outcomes:
    """A cell for each outcome, and a last one for anything else."""

    def __init__(self, outcomes: Iterable[Hashable]) -> None:
        self._outcomes: list[Hashable] = []
        for outcome in outcomes:
            if self._cell(outcome) == len(self._outcomes):
                self._outcomes.append(outcome)
        names = [*map(show, self._outcomes), "something unusual"]
        self.size = len(names)
        self.groups = [Group(name, np.arange(self.size) == cell) for cell, name in enumerate(names)]

    @classmethod
    def commonest(cls, results: Sequence[Hashable]) -> "Outcomes":
        return cls(outcome for outcome, _ in Counter(results).most_common(MAX_OUTCOMES))

    def sort(self, results: Iterable[Hashable]) -> Ints:
        return np.fromiter(map(functools.cache(self._cell), results), np.int64)

    def _cell(self, result: Hashable) -> int:
        if result in self._outcomes:
            return self._outcomes.index(result)
        matches = (cell for cell, outcome in enumerate(self._outcomes) if _alike(result, outcome))
        return next(matches, len(self._outcomes))


def _alike(one: Hashable, other: Hashable) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_alike, one, other))
    if isinstance(one, float) and isinstance(other, int | float) or isinstance(one, int) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_ROUNDING / 10)
    return one == other


class Intervals:
    """A cell between each two cuts, and a last one for anything that is not a number."""

    def __init__(self, cuts: Floats, names: Sequence[str]) -> None:
        self._cuts = np.sort(cuts)
        self.size = len(cuts) + 2
        cells = np.arange(self.size)
        below = [Group(name, cells <= np.searchsorted(self._cuts, cut)) for cut, name in zip(cuts, names, strict=True)]
        middle = Group("in the middle half", below[2].cells & ~below[1].cells)
        self.groups = [Group("not a number", cells == self.size - 1), *below[:3], middle, *below[3:]]

    @classmethod
    def quantiles(cls, results: Floats) -> "Intervals":
        cuts = np.quantile(results, LEVELS, method="lower")
        # A value with a probability of its own, as after clipping, must not be rounded across its cut.
        return cls(cuts + _ROUNDING * (np.abs(cuts) + cuts[2] - cuts[1]), [f"at most {cut:.4g}" for cut in cuts])

    def sort(self, results: Iterable[Hashable]) -> Ints:
        values = np.array([result if isinstance(result, int | float) else np.nan for result in results], float)
        return np.where(np.isnan(values), self.size - 1, np.searchsorted(self._cuts, values))
