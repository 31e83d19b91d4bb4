"""How the course turns continuous observations into bins and tiles."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete
from numpy.typing import NDArray

Cuts = list[NDArray[np.float64]]  # for each variable, the inner edges of its bins


def even_cuts(ranges: Sequence[tuple[float, float]], bins: int) -> Cuts:
    """The inner edges of `bins` equal bins over each range."""
    return [np.linspace(low, high, bins + 1)[1:-1] for low, high in ranges]


def unrounded_edge(cut: float, shift: float = 0.0) -> float:
    """The least float that reaches `cut` once it is rounded to a float32 and raised by `shift`.

    The course bins Gymnasium's float32 observations. Moving the edges once spares a cast on every step.
    """
    margin = 1e-6 * (abs(cut) + abs(shift)) + 1e-44
    below, above = cut - shift - margin, cut - shift + margin
    while below < (middle := (below + above) / 2) < above:
        if float(np.float32(middle)) + shift >= cut:
            above = middle
        else:
            below = middle
    return above


class Tilings:
    """Numbers the cells of `count` grids, end to end.

    The first grid is that of `cuts`. In grid t, variable i is first raised by ((t(2i + 1)) mod count) / count of a bin,
    and a value more than one bin past the last cut lies in an extra cell. The first variable is the high digit.
    """

    def __init__(self, cuts: Cuts, count: int) -> None:
        # By variable and then by grid: the cuts, the shift, and what one cell further adds to the number.
        self._cuts: list[list[NDArray[np.float64]]] = []
        self._shifts: list[list[float]] = []
        for variable, own in enumerate(cuts):
            width = float(own[1] - own[0]) if len(own) > 1 else 0.0
            top = math.nextafter(own[-1] + width, math.inf) if width else math.inf
            self._cuts.append([own] + [np.append(own, top)] * (count - 1))
            self._shifts.append([(grid * (2 * variable + 1)) % count * (width / count) for grid in range(count)])
        cells = np.array([[len(each) + 1 for each in grids] for grids in self._cuts], dtype=np.int64)
        sizes = cells.prod(axis=0)
        self._strides = sizes // cells.cumprod(axis=0)
        self._starts = sizes.cumsum() - sizes
        self.space = MultiDiscrete(sizes.cumsum())

    def cells(self, observation: Any) -> NDArray[np.int64]:
        """The number of one cell in each grid."""
        parts = [self._part(variable, float(value)) for variable, value in enumerate(observation)]
        numbers: NDArray[np.int64] = np.sum(parts, axis=0)
        return numbers

    def table(self, variable: int) -> tuple[list[float], list[NDArray[np.int64]]]:
        """The unrounded values at which any grid's cell changes, and the variable's part of `cells` between them."""
        edges = [
            np.array([unrounded_edge(float(cut), shift) for cut in cuts if cut < math.inf])
            for cuts, shift in zip(self._cuts[variable], self._shifts[variable], strict=True)
        ]
        changes = np.unique(np.concatenate(edges))
        digits = np.array([np.searchsorted(each, [-math.inf, *changes], side="right") for each in edges])
        return changes.tolist(), [self._weighted(variable, column) for column in digits.T]

    def _part(self, variable: int, value: float) -> NDArray[np.int64]:
        grids = zip(self._cuts[variable], self._shifts[variable], strict=True)
        return self._weighted(variable, [cuts.searchsorted(value + shift, side="right") for cuts, shift in grids])

    def _weighted(self, variable: int, digits: Any) -> NDArray[np.int64]:
        part: NDArray[np.int64] = self._strides[variable] * digits
        return part + self._starts if variable == 0 else part


def binned_space(cuts: Cuts) -> Discrete:
    return Discrete(math.prod(len(each) + 1 for each in cuts))
