"""Lays a learning curve out for an SVG drawing. A class has many thousands, so this avoids numpy's cost for a call."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from grader.report import Curve, Report, TestResult

WIDTH, HEIGHT = 460, 230
LEFT, RIGHT, TOP, BOTTOM = 60, 440, 10, 190


class Plot(NamedTuple):
    line: str  # as SVG's `points` attribute takes them
    band: str
    bar: int | None  # its height in the drawing
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]


class _Axis(NamedTuple):
    lowest: float
    highest: float
    start: int  # the pixel of `lowest`
    end: int

    def pixels(self, values: Sequence[float]) -> list[int]:
        lowest, start = self.lowest, self.start
        scale = (self.end - start) / (self.highest - lowest)
        return [round(start + (value - lowest) * scale) for value in values]

    def ticks(self, least_step: float = 0) -> list[tuple[int, str]]:
        rough = max((self.highest - self.lowest) / 6, least_step)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
        values = [count * step for count in range(math.ceil(self.lowest / step), math.floor(self.highest / step) + 1)]
        return [(pixel, f"{value:g}") for pixel, value in zip(self.pixels(values), values, strict=True)]


def with_curves(report: Report) -> list[TestResult]:
    """The results that have a curve which can be drawn."""
    return [each for each in report.test_results if each.curve and can_draw(each.curve)]


def can_draw(curve: Curve) -> bool:
    return bool(curve.x) and math.isfinite(sum(_heights(curve)))


def lay_out(curve: Curve) -> Plot:
    heights = _heights(curve)
    lowest, highest = min(heights), max(heights)
    margin = (highest - lowest) / 25 or max(abs(highest) / 10, 0.1)  # a flat curve needs an axis too
    across, up = _Axis(0, max(curve.x), LEFT, RIGHT), _Axis(lowest - margin, highest + margin, BOTTOM, TOP)
    columns = across.pixels(curve.x)

    def points(values: list[float]) -> list[str]:
        return [f"{x},{y}" for x, y in zip(columns, up.pixels(values), strict=False)]  # the band may end earlier

    return Plot(
        line=" ".join(points(curve.student)),
        band=" ".join(points(curve.high) + points(curve.low)[::-1]),
        bar=None if curve.bar is None else up.pixels([curve.bar])[0],
        x_ticks=across.ticks(least_step=1),
        y_ticks=up.ticks(),
    )


def _heights(curve: Curve) -> list[float]:
    return [*curve.student, *curve.low, *curve.high, *([] if curve.bar is None else [curve.bar])]
