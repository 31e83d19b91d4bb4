"""Keeps the student's objects in their process, and lets the judge use them by number. See `StudentObject`."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from types import MethodType
from typing import Any

import numpy as np
from msgspec import Struct

from grader.sandbox import wire

_MAX_DEPTH = 8  # of the lists and dictionaries that are searched for objects
_kept: list[object] = []


class Data(Struct, tag=0, array_like=True):
    value: Any


class Kept(Struct, tag=1, array_like=True):
    number: int
    type_name: str


class Items(Struct, tag=2, array_like=True):
    """A list or tuple with an object in it."""

    items: "list[Described]"


class Entries(Struct, tag=3, array_like=True):
    """A dictionary with an object in it."""

    entries: "list[tuple[Any, Described]]"


class Fields(Struct, tag=4, array_like=True):
    """A named tuple."""

    fields: "dict[str, Described]"


Described = Data | Kept | Items | Entries | Fields


class Record(list[Any]):
    """A copy of a named tuple. It is a list, as any tuple that arrives, but keeps its fields and equals a tuple too."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__(fields.values())
        vars(self).update({name: value for name, value in fields.items() if not name.startswith("_")})

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def kept(number: int) -> object:
    return _kept[number]


def top_level(program: Any, name: str) -> Described:
    return _describe(program.attribute(name))


def call(
    program: Any, function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Described:
    result = function(*arguments, **keywords)
    # What the student's class makes is an object, even where it could pass for data, as a subclass of dict can.
    if isinstance(function, type) and function.__module__ != "builtins" and not isinstance(result, tuple):
        return _keep(result)
    return _describe(result)


def as_data(program: Any, value: object) -> object:
    return value


def _describe(value: Any, depth: int = 0) -> Described:
    if isinstance(value, int | float | str | None | np.ndarray | np.generic) or depth > _MAX_DEPTH:
        return Data(value)
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return Fields({name: _describe(item, depth + 1) for name, item in value._asdict().items()})
    if isinstance(value, list | tuple):
        items = [_describe(item, depth + 1) for item in value]
        return Data(value) if _all_data(items) else Items(items)
    if isinstance(value, dict):
        items = [_describe(item, depth + 1) for item in value.values()]
        return Data(value) if _all_data(items) else Entries(list(zip(value, items, strict=True)))
    return _keep(value) if _is_object(value) else Data(value)


def _all_data(items: list[Described]) -> bool:
    return all(isinstance(item, Data) for item in items)


def _is_object(value: object) -> bool:
    if callable(value):
        return True
    if dataclasses.is_dataclass(value):  # one without methods is a record, and arrives as a dictionary
        return any(callable(getattr(type(value), name)) for name in dir(type(value)) if not name.startswith("_"))
    message = wire.decode(wire.encode(wire.Asked(value)))
    return isinstance(message, wire.Asked) and isinstance(message.question, wire.Opaque)


def _keep(value: object) -> Kept:
    _kept.append(value)
    return Kept(len(_kept) - 1, value.__qualname__ if isinstance(value, MethodType) else type(value).__name__)
