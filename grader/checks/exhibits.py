"""Builds the tables and curves that a report's page shows beside a verdict."""

import numpy as np

from grader.checks.choices import Choices
from grader.report import Curve, StepTable
from reference.arrays import Floats

_STEPS_BEFORE, _STEPS_AFTER = 5, 2
_POINTS = 80


def steps_around(view: Choices, step: int, rewards: Floats) -> StepTable:
    """The rows of `view` near `step`, the one that no correct learner takes."""
    shown = range(max(step - _STEPS_BEFORE, 0), min(step + _STEPS_AFTER + 1, len(view.actions)))
    rows = []
    for row in shown:
        action, values = view.actions[row], view.values[row]
        best = int(values.argmax())
        figures = f"{rewards[row]:.4f}", f"{values[action]:.4f}", best, f"{values[best]:.4f}"
        rows.append([str(cell) for cell in (view.first_step + row, action, *figures)])
    columns = ["Step", f"Your {view.noun}", "Reward", "Its estimate", f"Best {view.noun}", "Best estimate"]
    return StepTable(columns, rows, step - shown.start)


def curve(x_label: str, y_label: str, yours: Floats, reference: Floats | None) -> Curve:
    """`reference` is (runs, points) and may end earlier. The band holds nine in ten of its runs."""
    at = np.unique(np.linspace(0, len(yours) - 1, _POINTS).astype(int))
    band = np.empty((2, 0))
    if reference is not None:
        band = np.quantile(reference[:, at[at < reference.shape[1]]], [0.05, 0.95], axis=0)
    student, low, high = (np.round(series, 4).tolist() for series in (yours[at], *band))
    return Curve(x_label, y_label, (at + 1).tolist(), student, low, high)
