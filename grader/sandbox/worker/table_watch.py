"""Finds the variables that could be a table of a given shape, and says which of their entries have changed."""

import marshal
import math
import operator
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Shape = tuple[int, ...]
Floats = NDArray[np.float64]

NUMBERS = (float, int, np.floating, np.integer, np.bool_)
_CONTAINERS = (np.ndarray, list, dict)
_MAX_WATCHED = 100
_MAX_DEPTH = 2  # of attributes: agent.table.values
_ITEMS_PER_WORK = 100  # that many are compared in the time that one statement is traced


class Variable(Struct, array_like=True):
    name: str  # as the code writes it
    shape: Shape
    holds_integers: bool  # an array whose type cannot keep a fraction


class _Misfit(Exception):
    """The object is no table of that shape."""


class _Watched:
    def __init__(self, name: str, get: Callable[[], Any]) -> None:
        self.name = name
        self.get = get
        self.is_new_object = True
        self.fingerprint: Any = None
        self.parts: dict[Any, Any] = {}  # the fingerprints of a dictionary's or a list's items
        self.table: Floats | None = None  # NaN where it has no entry
        self.variable = -1


class TableWatch:
    def __init__(self, shapes: Sequence[Shape], variables: list[Variable], own_files: Collection[str]) -> None:
        self._shapes = shapes
        self._variables = variables
        self._own_files = own_files
        self._lengths = {size + spare for shape in shapes for size in shape[:1] for spare in (0, 1)}
        self._watched: dict[tuple[str, str], _Watched] = {}
        self._is_own: dict[type, bool] = {}
        self._items_compared = 0

    @property
    def work(self) -> int:
        return self._items_compared // _ITEMS_PER_WORK

    def assign(self, function: str, name: str, value: Any) -> bool:
        """The name now stands for this value. Says whether that may have changed a table."""
        if not isinstance(value, _CONTAINERS) or _is_record(value):
            return self.find(function, name, value)
        # An attribute is the same variable in every function, whatever its object is called there.
        slot = ("", name.rpartition(".")[2]) if "." in name else (function, name)
        if watched := self._watched.get(slot):
            watched.is_new_object |= watched.get() is not value
            watched.get = lambda: value
        elif len(self._watched) < _MAX_WATCHED:
            self._watched[slot] = _Watched(name, lambda: value)
        return True

    def find(self, function: str, name: str, value: Any, depth: int = 0) -> bool:
        """Watches the value, or the containers among its attributes. Says whether any of them is new."""
        if isinstance(value, NUMBERS):
            return False
        if _is_record(value):
            members = [(f"{name}[{key!r}]", member) for key, member in value.items()]
        elif isinstance(value, _CONTAINERS):
            return all(each.get() is not value for each in self._watched.values()) and self.assign(
                function, name, value
            )
        elif self._has_own_attributes(value):
            members = [(f"{name}.{key}", member) for key, member in vars(value).items() if not key.startswith("__")]
        else:
            return False
        return depth < _MAX_DEPTH and sum(self.find(function, *member, depth + 1) for member in members) > 0

    def changes(self) -> Iterator[tuple[int, list[int], list[float], bool]]:
        """For each table that has changed: its variable, the entries, their values, and whether it is a new object."""
        for watched in list(self._watched.values()):
            value = watched.get()
            if not self._may_fit(watched, value):
                continue
            fingerprint = _fingerprint(value)
            self._items_compared += 10 + (0 if isinstance(value, np.ndarray) else 2 * len(value))
            if fingerprint == watched.fingerprint and not watched.is_new_object:
                continue
            watched.fingerprint = fingerprint
            if (table := self._as_table(watched, value)) is not None:
                yield self._change(watched, value, table)
            watched.is_new_object = False

    def _has_own_attributes(self, value: Any) -> bool:
        kind = value if isinstance(value, type) else type(value)
        if kind not in self._is_own:
            file = getattr(sys.modules.get(kind.__module__), "__file__", None)
            self._is_own[kind] = kind is SimpleNamespace or file in self._own_files
        return self._is_own[kind] and hasattr(value, "__dict__")

    def _may_fit(self, watched: _Watched, value: Any) -> bool:
        if isinstance(value, np.ndarray):
            return value.dtype.kind in "iuf" and any(_fitted(value, shape) is not None for shape in self._shapes)
        if isinstance(value, dict):
            return bool(value) or watched.table is not None
        if len(value) not in self._lengths or isinstance(value[0], tuple):
            return False
        if self._has_own_attributes(value[0]):
            self._watch_each_attribute(watched, value[0])
            return False
        return True

    def _watch_each_attribute(self, objects: _Watched, first: Any) -> None:
        """A list of objects, such as one for each arm, holds a table for each of their attributes."""
        for key, member in vars(first).items():
            if isinstance(member, NUMBERS + _CONTAINERS) and (slot := (objects.name, f".{key}")) not in self._watched:

                def column(key: str = key) -> list[Any]:
                    return [getattr(each, key, math.nan) for each in objects.get()]

                self._watched[slot] = _Watched(f"{objects.name}.{key}", column)

    def _as_table(self, watched: _Watched, value: Any) -> Floats | None:
        if isinstance(value, np.ndarray):
            self._items_compared += 50 + value.size // 20
            fits = (fitted for shape in self._shapes if (fitted := _fitted(value, shape)) is not None)
            return np.array(next(fits), np.float64, order="C")
        items = value if isinstance(value, dict) else dict(enumerate(value))
        earlier, watched.parts = watched.parts, dict(zip(items, map(_fingerprint, items.values()), strict=True))
        attempts = [(np.full(shape, np.nan), list(items)) for shape in self._shapes]
        if watched.table is not None and not watched.is_new_object and 0 < len(earlier) <= len(items):
            attempts.insert(0, (watched.table.copy(), [key for key, _ in watched.parts.items() - earlier.items()]))
        for table, keys in attempts:
            self._items_compared += 100 + 5 * len(items) + 20 * len(keys)
            try:
                if isinstance(value, list) and len(value) - len(table) not in (0, 1):
                    continue
                _fill(table, (), ((key, items[key]) for key in keys))
            except (_Misfit, TypeError, ValueError, OverflowError):
                continue
            return table
        watched.parts = {}
        return None

    def _change(self, watched: _Watched, value: Any, table: Floats) -> tuple[int, list[int], list[float], bool]:
        before, watched.table = watched.table, table
        if before is None or before.shape != table.shape:
            before = np.full(table.shape, np.nan)
            variable = Variable(watched.name, table.shape, isinstance(value, np.ndarray) and value.dtype.kind != "f")
            watched.variable = len(self._variables)
            self._variables.append(variable)
        entries = np.flatnonzero(table.view(np.int64) != before.view(np.int64))  # by their bits, so NaN equals NaN
        self._items_compared += len(entries)
        return watched.variable, entries.tolist(), table.take(entries).tolist(), watched.is_new_object


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(next(iter(value), None), str)


def _fingerprint(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tobytes()
    parts = list(value.values()) if isinstance(value, dict) else value
    try:
        return marshal.dumps(parts, 2)  # the quickest way to the bytes of nested lists, numbers and arrays
    except ValueError:
        return tuple(map(_fingerprint, parts)) if isinstance(parts, list) else None


def _fitted(array: NDArray[Any], shape: Shape) -> NDArray[Any] | None:
    """The array in that shape. It may have a spare last row for the end, be transposed, or lay states out as a map."""
    if array.shape == shape:
        return array
    if array.shape == (shape[0] + 1, *shape[1:]):
        return array[:-1]
    if array.shape == shape[::-1]:
        return array.T
    has_a_map = array.ndim != len(shape) and array.size == math.prod(shape)
    if has_a_map and (len(shape) == 1 or array.shape[-1] == shape[-1]):
        return array.reshape(shape)
    return None


def _fill(table: Floats, outer: Shape, items: Iterable[tuple[Any, Any]]) -> None:
    for key, value in items:
        index = (*outer, *_numbers_in(key))
        if len(index) > table.ndim:
            raise _Misfit
        if key is None or not all(0 <= number < size for number, size in zip(index, table.shape, strict=False)):
            continue  # such as the state after the end
        if len(index) == table.ndim:
            table[index] = _mean(value) if isinstance(value, list) else value
        elif isinstance(value, dict):
            _fill(table, index, value.items())
        elif not isinstance(value, list | tuple | np.ndarray) or len(value) != table.shape[len(index)]:
            raise _Misfit
        elif isinstance(value[0], NUMBERS) and len(index) == table.ndim - 1:
            table[index] = value
        else:
            _fill(table, index, enumerate(value))


def _mean(samples: list[Any]) -> float:
    """A list of the returns that an entry has had stands for their mean."""
    return float(sum(samples) / len(samples)) if samples else math.nan


def _numbers_in(key: Any) -> list[int]:
    if isinstance(key, tuple):
        return [number for part in key for number in _numbers_in(part)]
    return [] if key is None else [int(key) if isinstance(key, np.bool_) else operator.index(key)]
