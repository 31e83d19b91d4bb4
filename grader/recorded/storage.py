"""Reads a recording. The functions and classes in it are those that run in the student's process, kept as source."""

import lzma
import pickle
from pathlib import Path
from typing import Any

from grader.errors import CannotGrade
from grader.recorded.records import RecordedTest
from grader.sandbox.worker import objects

RECORDING_FILE = "recording.xz"

_namespaces: dict[int, dict[str, Any]] = {}  # by the id of what was defined in each


class KeptObject:
    """One of the student's objects, which their process knows by its number."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __reduce__(self) -> tuple[Any, ...]:
        return objects.kept, (self._number,)


def read_recording(path: Path) -> dict[str, RecordedTest]:
    try:
        tests: dict[str, RecordedTest] = pickle.loads(lzma.decompress(path.read_bytes()))
    except (OSError, lzma.LZMAError, pickle.UnpicklingError, ImportError, AttributeError) as error:
        raise CannotGrade(
            f"{path} cannot be read ({error}). In the handout's folder, run: pip install -r requirements.txt"
        ) from error
    return tests


def define(source: str, name: str, needed_now: dict[str, Any]) -> Any:
    """Its module cannot be imported, so it travels on to the student's process by value."""
    namespace = {"__name__": "rlgrade_recorded", **needed_now}
    exec(compile(source, "<recorded>", "exec", dont_inherit=True), namespace)
    _namespaces[id(namespace[name])] = namespace
    return namespace[name]


def complete(defined: Any, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    """Adds the names that are read only in a call, which may refer back to what was defined."""
    needed_later, attributes = state
    _namespaces.pop(id(defined)).update(needed_later)
    for name, value in attributes.items():
        setattr(defined, name, value)
