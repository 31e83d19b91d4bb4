"""Reads a table of values from an array or a dictionary."""

from typing import Any

import numpy as np

from grader.checks.values import numbers
from reference.arrays import Bools, Floats


def table_from(returned: Any, shape: tuple[int, ...]) -> tuple[Floats, Bools]:
    """The table, and which of its entries were given. A first axis of length 1, as a bandit has, may be left out."""
    own_shape = shape[1:] if len(shape) > 1 and shape[0] == 1 else shape
    if not has_dictionary(returned):
        return numbers(returned, own_shape, "The result").reshape(shape), np.ones(shape, bool)
    table, is_given = np.zeros(own_shape), np.zeros(own_shape, bool)

    def read(entries: dict[Any, Any] | list[Any], outer: tuple[int, ...]) -> None:
        for key, value in entries.items() if isinstance(entries, dict) else enumerate(entries):
            index = (*outer, *_flat(key))
            if not _lies_in(index, own_shape):
                continue  # such as None for the state after the end
            if has_dictionary(value):
                read(value, index)
                continue
            is_number = isinstance(value, int | float)  # code may set the whole row of a terminal state to 0
            table[index] = value if is_number else numbers(value, own_shape[len(index) :], f"The entry for {key}")
            is_given[index] = True

    read(returned, ())
    return table.reshape(shape), is_given.reshape(shape)


def has_dictionary(value: Any) -> bool:
    """A dictionary, or a list of them: one for each state, or Double Q-learning's two tables."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, dict) for item in value)
    return isinstance(value, dict)


def _flat(key: Any) -> list[Any]:
    if isinstance(key, tuple):
        return [number for part in key for number in _flat(part)]
    return [int(key) if isinstance(key, bool | float) and float(key).is_integer() else key]


def _lies_in(index: tuple[Any, ...], shape: tuple[int, ...]) -> bool:
    fits = (isinstance(number, int) and 0 <= number < size for number, size in zip(index, shape, strict=False))
    return 0 < len(index) <= len(shape) and all(fits)
