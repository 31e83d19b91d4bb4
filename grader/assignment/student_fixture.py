"""The `student` fixture of pytest files: `student.name(...)` calls that function in the confined process."""

import builtins
import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from grader.errors import Failure

_MAX_LISTED = 2_000_000  # entries times axes; the lists of a larger array could take gigabytes


class StudentFunctions:
    def __init__(self, student: Any) -> None:
        self._student = student

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return functools.partial(self._call, name)

    def __repr__(self) -> str:
        return "student"

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return _as_lists(self._student.call(name, *arguments, **keywords))
        except Failure as failure:
            # Raised again under its built-in type, for pytest.raises.
            if kind := self._built_in_type(failure.exception_name):
                raise kind(failure.message) from failure
            raise

    def _built_in_type(self, name: str) -> type[Exception] | None:
        if not name or name == "Unusable":  # a function that is missing has raised nothing
            return None
        with suppress(Failure):
            for base in self._student.run(_built_in_bases, name, returns=list[str]):
                kind = getattr(builtins, base, None)
                # Those left out take more than a message.
                plain = isinstance(kind, type) and not issubclass(kind, UnicodeError | BaseExceptionGroup)
                if plain and isinstance(kind, type) and issubclass(kind, Exception):
                    return kind
        return None


def _built_in_bases(program: Any, name: str) -> list[str]:
    """Runs in the student's process, where a subclass such as numpy's `AxisError`, or the student's own, is known."""
    kinds: list[type] = [Exception]
    for kind in kinds:
        if kind.__name__ == name:
            return [base.__name__ for base in kind.__mro__ if base.__module__ == "builtins"]
        kinds += type.__subclasses__(kind)
    return []


def _as_lists(value: Any) -> Any:
    """So that `== [1, 2]` holds for a list, a tuple and an array alike."""
    if isinstance(value, np.ndarray) and value.size * value.ndim <= _MAX_LISTED:
        return value.tolist() if value.size else []
    if isinstance(value, list):
        return list(map(_as_lists, value))
    if isinstance(value, dict):
        return {key: _as_lists(item) for key, item in value.items()}
    return value
