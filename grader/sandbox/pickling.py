"""Pickles what the judge sends to a student's process.

That process cannot read an assignment's folder or `reference`, so their drivers and environments travel by value, code
and all. Pickling a class that way takes longer than a small test runs. So a top-level function or class that uses only
constants is pickled once by the judge, and unpickled once by each process.
"""

import dis
import functools
import io
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType, NoneType
from typing import Any

import cloudpickle
import numpy as np

from grader.sandbox.worker.definitions import definition

# The rest of `reference` holds answers. It is pickled by name, and so cannot be sent by accident.
_ENVIRONMENTS = "reference.environments"
_VALUES = NoneType, int, float, complex, str, bytes, range, Enum, np.number, ModuleType
_CODE = type, FunctionType, type(len), np.ufunc, property, functools.cached_property, staticmethod, classmethod
_MISSING = object()

Binding = tuple[Mapping[str, Any], str, Any]  # a namespace, a name, and the value that it had


def dumps(value: object) -> bytes:
    if environments := sys.modules.get(_ENVIRONMENTS):
        cloudpickle.register_pickle_by_value(environments)
    _ReusingPickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, functools.cached_property):  # before Python 3.12, it holds a lock
            return type(value), (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


class _ReusingPickler(_Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type) and "<" not in value.__qualname__:
            kept = _pickled_once(value)
            if kept and kept.is_current():
                return definition, (kept.pickled,)
        return super().reducer_override(value)


class _NotingPickler(_Pickler):
    """Notes each function and class that it pickles by value."""

    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer)
        self.by_value: list[FunctionType | type] = []

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        is_definition = isinstance(value, FunctionType | type) and value.__module__ != "builtins"
        if is_definition and reduced is not NotImplemented:
            self.by_value.append(value)
        return reduced


@dataclass
class _Kept:
    pickled: bytes
    bindings: list[Binding]
    sizes: dict[type, int]
    changed: bool = False  # for good, since the student's process may have been sent the change

    def is_current(self) -> bool:
        self.changed |= any(namespace.get(name, _MISSING) is not value for namespace, name, value in self.bindings)
        self.changed |= any(_size(owner) != size for owner, size in self.sizes.items())
        return not self.changed


@functools.lru_cache(maxsize=1024)
def _pickled_once(value: Callable[..., Any]) -> _Kept | None:
    """None for what travels by name, and for what could differ from one request to the next."""
    pickler = _NotingPickler(buffer := io.BytesIO())
    pickler.dump(value)
    bindings = [binding for each in pickler.by_value for binding in _bindings(each)]
    functions = [each for each in pickler.by_value if isinstance(each, FunctionType)]
    if not pickler.by_value or any(map(_has_state, functions)):
        return None
    if not all(_is_constant(bound) for _, _, bound in bindings):
        return None
    sizes = {each: _size(each) for each in pickler.by_value if isinstance(each, type)}
    return _Kept(buffer.getvalue(), bindings, sizes)


def _size(owner: type) -> int:
    """The number of its attributes, less the one that pickling an instance adds."""
    return len(vars(owner)) - ("__slotnames__" in vars(owner))


def _bindings(value: FunctionType | type) -> Iterator[Binding]:
    """A class's attributes, or the globals that a function reads."""
    namespace: Mapping[str, Any]
    if isinstance(value, type):
        namespace = vars(value)
        names = [name for name in namespace if not _is_special(name) and name != "_abc_impl"]
    else:
        namespace = value.__globals__
        names = [step.argval for step in _instructions(value.__code__) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    for name in set(names):
        yield namespace, name, namespace.get(name, _MISSING)


def _has_state(function: FunctionType) -> bool:
    code = function.__code__
    if any(step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL") for step in _instructions(code)):
        return True
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    attributes = tuple(vars(function).values())
    # `super()` makes a closure, and so do the special methods that `dataclass` writes.
    has_closure = set(code.co_freevars) - {"__class__"} and not _is_special(function.__name__)
    return bool(has_closure) or not _is_constant(defaults + attributes)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    return value is _MISSING or isinstance(value, (*_VALUES, *_CODE, MemberDescriptorType))


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
