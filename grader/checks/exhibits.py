"""The learning curve that a report's page shows beside a verdict."""

import functools

import numpy as np

from grader.report import Curve
from reference.arrays import Floats, Ints

_POINTS = 80


def band_of(runs: Floats) -> Floats:
    """For (runs, points), the two rows between which nine in ten of the runs lie."""
    band: Floats = np.quantile(runs, [0.05, 0.95], axis=0)
    return band


def curve(x_label: str, y_label: str, yours: Floats, band: Floats | None) -> Curve:
    """The reference's `band` may end earlier."""
    at = _points(len(yours))
    low, high = ([], []) if band is None else band[:, at[at < band.shape[1]]].round(4).tolist()
    return Curve(x_label, y_label, (at + 1).tolist(), yours[at].round(4).tolist(), low, high)


@functools.lru_cache(maxsize=64)
def _points(length: int) -> Ints:
    return np.unique(np.linspace(0, length - 1, _POINTS).astype(np.int64))
