"""Sorts the results of a random function into a few cells, so that one test serves every kind of result."""

import bisect
import functools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from grader.checks.sequences import Group
from grader.checks.values import show
from reference.arrays import Floats, Ints

MAX_OUTCOMES = 64
_MAX_DEPTH = 6
_SCALARS = {int, float, str, bool}
_ROUNDING = 1e-6  # what float32 may do to a result

# Where a continuous law is cut, as shares of it. The first cuts make the plainest messages and the best pairs.
LEVELS = np.array(
    [0.5, 0.25, 0.75, 0.1, 0.9, *(n / 20 for n in (1, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14, 16, 17, 19))]
    + [0.002, 0.01, 0.99, 0.998]
)


def plain(value: Any, depth: int = 0) -> Hashable:
    """One hashable form for a result, whichever types it came in."""
    if type(value) in _SCALARS:
        return value  # type: ignore[no-any-return]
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


def all_plain(values: list[Any]) -> list[Hashable]:
    return values if set(map(type, values)) <= _SCALARS else list(map(plain, values))


def is_number(value: Hashable) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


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
        counts = Counter(results)
        fewest = 1 if len(counts) <= MAX_OUTCOMES else 2  # among many, one that came once will hardly come again
        return cls(outcome for outcome, count in counts.most_common(MAX_OUTCOMES) if count >= fewest)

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
        values = _as_floats(results)
        return np.where(np.isnan(values), self.size - 1, np.searchsorted(self._cuts, values))


class Shares(Intervals):
    """The intervals between the `LEVELS` of a continuous law."""

    def __init__(self, distribution_function: Callable[[float], float]) -> None:
        super().__init__(LEVELS, [f"in the lowest {100 * level:g}% of the distribution" for level in LEVELS])
        self.chances: Floats = np.diff([0, *sorted(LEVELS), 1, 1])
        self._function = distribution_function

    def sort(self, results: Iterable[Hashable]) -> Ints:
        """The function may be slow. It only rises, so all results between two of one cell are in that cell too."""
        values = _as_floats(results)
        order = np.argsort(np.where(np.isfinite(values), values, np.inf))[: np.count_nonzero(np.isfinite(values))]
        no_number, cuts = self.size - 1, self._cuts.tolist()
        cells = np.full(len(values), no_number)

        @functools.cache
        def cell_at(rank: int) -> int:
            share = float(self._function(float(values[order[rank]])))
            return no_number if math.isnan(share) else bisect.bisect_left(cuts, share)

        spans = [(0, len(order) - 1)] if len(order) else []
        while spans:
            first, last = spans.pop()
            if first == last or cell_at(first) == cell_at(last) != no_number:
                cells[order[first : last + 1]] = cell_at(first)
            else:
                middle = (first + last) // 2
                spans += [(first, middle), (middle + 1, last)]
        return cells


def _as_floats(results: Iterable[Hashable]) -> Floats:
    """NaN stands for what is not a number."""
    values = list(results)
    if not set(map(type, values)) <= {int, float}:
        values = [value if isinstance(value, int | float) else np.nan for value in values]
    return np.array(values, float)
