"""Holds a reply against the solution's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.checks.values import numbers, show
from grader.errors import Wrong
from grader.recorded.records import Pin, part_of
from reference.arrays import Bools


def is_numeric(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(each, int | float) for each in value)
    return isinstance(value, int | float | np.ndarray)


def alike(one: Any, other: Any) -> Bools:
    """So close that a test will make the same of both."""
    return np.asarray(np.isclose(one, other, rtol=2e-5, atol=1e-4, equal_nan=True))


def goes_as_recorded(reply: Any, pins: Sequence[Pin], own_from: int = 0) -> bool:
    """Raises `Wrong` if the first part that differs is one that the real test refuses.

    What follows a difference cannot be judged, since the real test may hold it against that part. The student's own
    result begins `own_from` levels down.
    """
    for pin in pins:
        name = "The result" + "".join(f"[{key!r}]" for key in pin.path[own_from:])
        if is_pinned(pin) and _is_missing(reply, pin.path[:own_from]) and pin.value is not None:
            raise Wrong("Your code returned None.")
        try:
            part = part_of(reply, pin.path)
        except (LookupError, TypeError):
            return False
        if not (_numbers_agree(part, pin, name) if is_numeric(pin.value) else _agrees(part, pin, name)):
            return False
    return True


def _is_missing(reply: Any, path: tuple[Any, ...]) -> bool:
    return part_of(reply, path) is None


def is_pinned(pin: Pin) -> bool:
    return pin.is_fixed or any(pin.refused) or (pin.margin is not None and bool(np.isfinite(pin.margin).any()))


def _agrees(part: Any, pin: Pin, name: str) -> bool:
    if type(part) is type(pin.value) and part == pin.value:
        return True
    if pin.is_fixed and isinstance(part, str | None):
        raise Wrong(f"{name} should be {show(pin.value)}, but it is {show(part)}.")
    return False


def _numbers_agree(part: Any, pin: Pin, name: str) -> bool:
    expected = np.asarray(pin.value, float)
    try:
        found = numbers(part, expected.shape, name).ravel()
    except Wrong:
        return False  # the real test may read other forms too
    is_refused = np.zeros(expected.size, bool)
    if pin.margin is not None:
        is_refused |= np.isfinite(pin.margin) & ~(np.abs(found - expected.ravel()) <= pin.margin)
    for entry, refused in enumerate(pin.refused):
        is_refused[entry] |= found[entry] in refused
    if not is_refused.any():
        return bool(alike(found, expected.ravel()).all())
    entry = int(is_refused.argmax())
    index = "".join(f"[{each}]" for each in np.unravel_index(entry, expected.shape))
    raise Wrong(f"{name}{index} should be {expected.flat[entry]:z.6g}, but it is {found[entry]:z.6g}.")
