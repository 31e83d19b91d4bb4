"""Lays a learning curve out for an SVG drawing."""

from typing import NamedTuple

import numpy as np

from grader.report import Curve

WIDTH, HEIGHT = 460, 230
LEFT, RIGHT, TOP, BOTTOM = 56, 444, 10, 190


class Plot(NamedTuple):
    line: str  # as SVG's `points` attribute takes them
    band: str
    bar: float | None  # its height in the drawing
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def lay_out(curve: Curve) -> Plot:
    heights = [*curve.student, *curve.low, *curve.high]
    if curve.bar is not None:
        heights.append(curve.bar)
    lowest, highest = min(heights), max(heights)
    margin = (highest - lowest) / 25 or max(abs(highest) / 10, 0.1)  # a flat curve needs an axis too
    x_range, y_range = (0, max(curve.x)), (lowest - margin, highest + margin)

    def points(values: list[float]) -> list[str]:
        across, up = np.interp(curve.x, x_range, (LEFT, RIGHT)), np.interp(values, y_range, (BOTTOM, TOP))
        return [f"{x:.1f},{y:.1f}" for x, y in zip(across, up, strict=False)]  # the band may end earlier

    band = points(curve.high) + points(curve.low)[::-1]
    return Plot(
        " ".join(points(curve.student)),
        " ".join(band),
        None if curve.bar is None else round(float(np.interp(curve.bar, y_range, (BOTTOM, TOP))), 1),
        _ticks(x_range, (LEFT, RIGHT), least_step=1),
        _ticks(y_range, (BOTTOM, TOP)),
    )


def _ticks(span: tuple[float, float], pixels: tuple[int, int], least_step: float = 0) -> list[tuple[float, str]]:
    rough = max((span[1] - span[0]) / 7, least_step)
    unit = 10.0 ** np.floor(np.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    values = np.arange(np.ceil(span[0] / step), np.floor(span[1] / step) + 1) * step + 0.0
    return [(round(float(np.interp(value, span, pixels)), 1), f"{value:g}") for value in values]
