"""The learning curve that a report's page shows beside a verdict."""

import numpy as np

from grader.report import Curve
from reference.arrays import Floats

_POINTS = 80


def curve(x_label: str, y_label: str, yours: Floats, reference: Floats | None) -> Curve:
    """`reference` is (runs, points) and may end earlier. The band holds nine in ten of its runs."""
    at = np.unique(np.linspace(0, len(yours) - 1, _POINTS).astype(int))
    band = np.empty((2, 0))
    if reference is not None:
        band = np.quantile(reference[:, at[at < reference.shape[1]]], [0.05, 0.95], axis=0)
    student, low, high = (np.round(series, 4).tolist() for series in (yours[at], *band))
    return Curve(x_label, y_label, (at + 1).tolist(), student, low, high)
