"""Holds replies against the solution's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.checks.values import numbers, show
from grader.errors import Wrong
from grader.recorded.records import Path, Pin, part_of

_ROOM_FOR_DRIFT = 20  # times a margin, once rounding may have added up


def is_numeric(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(each, int | float) for each in value)
    return isinstance(value, int | float | np.ndarray)


def is_pinned(pin: Pin) -> bool:
    return pin.is_fixed or any(pin.refused) or (pin.margin is not None and bool(np.isfinite(pin.margin).any()))


class Comparer:
    """For the replies of one test, in their order."""

    def __init__(self) -> None:
        self._has_drifted = False  # some numbers were off, though within their margins

    def goes_as_recorded(self, reply: Any, pins: Sequence[Pin], own_from: int) -> bool:
        """Raises `Wrong` if the first part that differs is one that the real test refuses.

        What follows a difference cannot be judged, since the real test may hold it against that part. The student's own
        result begins `own_from` levels down.
        """
        for pin in pins:
            name = "The result" + "".join(f"[{key!r}]" for key in pin.path[own_from:])
            try:
                if is_pinned(pin) and part_of(reply, pin.path[:own_from]) is None:
                    raise Wrong("Your code returned None.")
                part = part_of(reply, pin.path)
            except (LookupError, TypeError):
                return False
            if not (self._numbers_agree if is_numeric(pin.value) else _agrees)(part, pin, name):
                return False
        return _has_no_more(reply, pins, own_from)

    def _numbers_agree(self, part: Any, pin: Pin, name: str) -> bool:
        shape, expected = np.shape(pin.value), np.ravel(pin.value).astype(float)
        try:
            found = numbers(part, shape, name).ravel()
        except Wrong:
            return False  # the real test may read other forms too
        margin = np.full(expected.size, np.inf) if pin.margin is None else pin.margin
        gaps = np.abs(found - expected)
        is_refused = np.isfinite(margin) & ~(gaps <= margin * (_ROOM_FOR_DRIFT if self._has_drifted else 1))
        for entry, refused in enumerate(() if self._has_drifted else pin.refused):
            is_refused[entry] |= found[entry] in refused
        if is_refused.any():
            entry = int(is_refused.argmax())
            index = "".join(f"[{each}]" for each in np.unravel_index(entry, shape))
            raise Wrong(f"{name}{index} should be {expected[entry]:z.6g}, but it is {found[entry]:z.6g}.")
        is_alike = np.isclose(found, expected, rtol=2e-5, atol=1e-4, equal_nan=True)
        self._has_drifted |= not is_alike.all()
        return bool((is_alike | np.isfinite(margin) & (gaps <= margin)).all())


def _has_no_more(reply: Any, pins: Sequence[Pin], own_from: int) -> bool:
    keys: dict[Path, set[Any]] = {}
    for pin in pins:
        for depth in range(own_from, len(pin.path)):
            keys.setdefault(pin.path[:depth], set()).add(pin.path[depth])
    return all(len(part_of(reply, path)) == len(known) for path, known in keys.items())


def _agrees(part: Any, pin: Pin, name: str) -> bool:
    if type(part) is type(pin.value) and part == pin.value:
        return True
    if pin.is_fixed and isinstance(part, str | None):
        raise Wrong(f"{name} should be {show(pin.value)}, but it is {show(part)}.")
    return False
