"""Reads and compares what student code returned, whichever of Python's and numpy's types it came in."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.errors import Wrong
from reference.arrays import Bools, Floats

_brief = reprlib.Repr()
_brief.maxother = _brief.maxstring = 80
_brief.maxlevel = 3


def show(value: Any) -> str:
    """A short form for a message."""
    if isinstance(value, np.ndarray):
        value = value.tolist() if 0 < value.size <= 10_000 else f"an array of shape {value.shape}"
    return f"{value:.6g}" if isinstance(value, float) else _brief.repr(value)


def numbers(value: Any, shape: tuple[int, ...], what: str) -> Floats:
    """`value` as floats of that shape, give or take axes of length 1. Otherwise raises `Wrong`, naming `what`."""
    wanted = f"{' × '.join(map(str, shape))} numbers" if shape else "a number"
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise Wrong(f"{what} should be {wanted}, but it is {show(value)}.")
    if np.squeeze(array).shape != tuple(size for size in shape if size != 1):
        raise Wrong(f"{what} should be {wanted}, but it has the shape {array.shape}.")
    return array.astype(np.float64).reshape(shape)


def close(actual: ArrayLike, expected: ArrayLike, tolerance: float = 1e-4) -> Bools:
    """Which entries agree, up to rounding that float32 might cause. NaN agrees with nothing."""
    return np.asarray(np.isclose(actual, expected, rtol=tolerance, atol=tolerance))
