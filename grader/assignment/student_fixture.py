"""The `student` fixture of pytest files: the student's file, whose code runs in the confined process."""

import builtins
from contextlib import suppress
from typing import Any

import numpy as np

from grader.errors import Failure

_MAX_LISTED = 2_000_000  # entries times axes; the lists of a larger array could take gigabytes


def student_for_pytest(student: Any) -> Any:
    """`student.module` of a `Test`, in the ways of pytest: sequences are lists, and exceptions have their own types."""

    def run(*arguments: Any, **keywords: Any) -> Any:
        try:
            return student.run(*arguments, **keywords)
        except Failure as failure:
            # Raised again under its built-in type, for pytest.raises.
            if kind := _built_in_type(student, failure.exception_name):
                raise kind(failure.message) from failure
            raise

    return type(student.module)(run, _as_lists)


def _built_in_type(student: Any, name: str) -> type[Exception] | None:
    if not name or name == "Unusable":  # a function that is missing has raised nothing
        return None
    with suppress(Failure):
        for base in student.run(_built_in_bases, name, returns=list[str]):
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
