"""Finds out what a test's own code demands of a reply, by running the test again on altered replies.

A part is pinned only if every change that is tried is refused, and for the same reason whatever comes after it.
"""

import copy
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grader.recorded.pins import is_numeric
from grader.recorded.records import Path, Pin, part_of
from reference.arrays import Floats

# Runs the test with some of its replies replaced, by their numbers. Gives its objection, or None if it has none.
Judge = Callable[[Mapping[int, Any]], str | None]

_MARGINS = (5e-4, 5e-3, 5e-2)  # relative to 1 plus an entry's size
_MOST_ENTRIES, _MOST_PARTS = 24, 40
_NOISE = 2e-5
_SECONDS = 4.0  # of CPU for one test. What is not reached by then stays unpinned


def parts_of(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from parts_of(item, (*path, key))
    elif isinstance(value, list) and value and not is_numeric(value):
        for index, item in enumerate(value):
            yield from parts_of(item, (*path, index))
    else:
        yield path, value


def _with_part(reply: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    altered = copy.copy(reply)
    altered[path[0]] = _with_part(reply[path[0]], path[1:], value)
    return altered


def _is_whole(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "biu"


def _like(value: Any, entries: Floats) -> Any:
    array = entries.reshape(np.shape(value)).astype(np.asarray(value).dtype)
    return array if isinstance(value, np.ndarray) else array.tolist()


class Prober:
    """`places` says, for the number of each reply to probe, where in it the student's own result is."""

    def __init__(self, judge: Judge, replies: Sequence[Any], places: Mapping[int, Path]) -> None:
        self._judge = judge
        self._replies = replies
        self._parts = [
            (number, path, value)
            for number, place in places.items()
            for path, value in list(parts_of(part_of(replies[number], place), place))[:_MOST_PARTS]
        ]
        self._deadline = time.process_time() + _SECONDS

    def pins(self) -> dict[int, list[Pin]]:
        pins: dict[int, list[Pin]] = {}
        for position, (number, path, value) in enumerate(self._parts):
            pin = self._pin(position) if time.process_time() < self._deadline else Pin(path, value)
            pins.setdefault(number, []).append(pin)
        return pins

    def _pin(self, position: int) -> Pin:
        _, path, value = self._parts[position]
        if not is_numeric(value):
            return Pin(path, value, is_fixed=self._is_fixed(position))
        entries = np.asarray(value, float).ravel()
        if not entries.size or not np.isfinite(entries).all():
            return Pin(path, value)
        if _is_whole(value):
            return self._whole_numbers(position, entries)
        return Pin(path, value, self._margins(position, entries))

    def _objection(self, position: int, value: Any, spoils_the_rest: bool = False) -> str | None:
        number, path, _ = self._parts[position]
        replies = {number: _with_part(self._replies[number], path, value)}
        for later, later_path, other in self._parts[position + 1 :] if spoils_the_rest else ():
            if is_numeric(other) and not _is_whole(other):
                spoilt = _like(other, np.asarray(other, float) * 1.37 + 0.61)
                replies[later] = _with_part(replies.get(later, self._replies[later]), later_path, spoilt)
        return self._judge(replies)

    def _refuses(self, position: int, entries: Floats) -> bool:
        return self._objection(position, _like(self._parts[position][2], entries)) is not None

    def _is_refused_for_itself(self, position: int, entries: Floats) -> bool:
        """And not because a later reply, which would have been another too, no longer fits."""
        value = _like(self._parts[position][2], entries)
        objection = self._objection(position, value)
        return objection is not None and objection == self._objection(position, value, spoils_the_rest=True)

    def _allows_another_order(self, position: int, entries: Floats) -> bool:
        if entries.size == 1:
            return False
        orders = entries[::-1], np.roll(entries, 1), entries[[1, 0, *range(2, len(entries))]]
        others = (each for each in orders if not np.allclose(each, entries, rtol=0.1, atol=0.1))
        return not all(self._refuses(position, each) for each in others)

    def _is_fixed(self, position: int) -> bool:
        value = self._parts[position][2]
        if not isinstance(value, str):
            return False
        others = {f"{value}x", f"x{value}", f"{value} ", value.swapcase(), value[::-1]} - {value}
        return all(self._objection(position, other) is not None for other in others)

    def _margins(self, position: int, entries: Floats) -> Floats | None:
        for share in _MARGINS:
            steps = share * (1 + np.abs(entries))
            if all(self._refuses(position, entries + sign * steps.max()) for sign in (1, -1)):
                break
        else:
            return None
        if not self._is_refused_for_itself(position, entries + steps.max()):
            return None
        if self._allows_the_opposite(position, entries) or self._allows_another_order(position, entries):
            return None
        margins = np.full(entries.size, np.inf)
        for entry in np.argsort(-np.abs(entries), kind="stable")[:_MOST_ENTRIES].tolist():
            one = np.arange(entries.size) == entry
            for step in dict.fromkeys([steps[entry], steps.max()]):
                if self._refuses(position, entries + (-1) ** entry * step * one):
                    margins[entry] = 2 * step
                    break
        pinned = np.flatnonzero(np.isfinite(margins))
        for pair in list(itertools.pairwise(pinned))[:3]:
            moved = entries.copy()  # a test of their sum refuses each change alone, but not this
            moved[list(pair)] += np.array([-1, 1]) * margins[list(pair)].max()
            if not self._refuses(position, moved):
                return None
        return margins

    def _allows_the_opposite(self, position: int, entries: Floats) -> bool:
        """As a test of a root or an eigenvector does."""
        return np.abs(entries).max() > 0.2 and not self._refuses(position, -entries)

    def _rounded_otherwise(self, position: int) -> list[Any]:
        """The reply as it is, and with its earlier numbers a little off either way, which may decide a tie."""
        number = self._parts[position][0]
        earlier = [(path, value) for each, path, value in self._parts[:position] if each == number]
        floats = [(path, value) for path, value in earlier if is_numeric(value) and not _is_whole(value)]
        replies = [self._replies[number]] * (2 if floats else 0)
        for path, value in floats:
            noise = _NOISE * np.random.default_rng(0).uniform(-1, 1, np.shape(value))
            noisy = _like(value, np.asarray(value + noise)), _like(value, np.asarray(value - noise))
            replies = [_with_part(reply, path, each) for reply, each in zip(replies, noisy, strict=True)]
        return [self._replies[number], *replies]

    def _whole_numbers(self, position: int, entries: Floats) -> Pin:
        number, path, value = self._parts[position]
        is_flag = np.asarray(value).dtype.kind == "b"
        highest = 1 if is_flag else min(max(int(entries.max()), 9 if entries.size == 1 else 3), 9)
        if entries.size > _MOST_ENTRIES or self._allows_another_order(position, entries):
            return Pin(path, value)
        rounded = self._rounded_otherwise(position)

        def refuses(tried: Floats, reply: Any) -> bool:
            return self._judge({number: _with_part(reply, path, _like(value, tried))}) is not None

        if any(refuses(entries, reply) for reply in rounded):
            return Pin(path, value)
        refused: list[frozenset[int]] = []
        is_trusted, margins = False, np.full(entries.size, np.inf)
        for entry, own in enumerate(entries.astype(int).tolist()):
            near = {own - 2, own - 1, own + 1, own + 2, -own} if own > highest or entries.size == 1 else set()
            others = sorted(({*range(highest + 1)} | (set() if is_flag else near)) - {own})
            altered = {other: np.where(np.arange(entries.size) == entry, other, entries) for other in others}
            found = [other for other in others if all(refuses(altered[other], reply) for reply in rounded)]
            if found and not is_trusted and not self._is_refused_for_itself(position, altered[found[0]]):
                return Pin(path, value)
            is_trusted |= bool(found)
            refused.append(frozenset(found))
            if found == others and near:
                margins[entry] = max(0.5, 2 * _MARGINS[0] * abs(own))
        return Pin(path, value, margins, tuple(refused))
