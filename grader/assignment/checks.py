"""Finds the checks in an assignment's checks.py."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.errors import CannotGrade
from grader.text import suggestion


@dataclass(frozen=True)
class Check:
    function: Callable[[Any], float | None]
    title: str
    source: Path
    defined_as: str  # the name of its function in `source`
    settings: Mapping[str, Any] = field(default_factory=dict)  # what assignment.toml may override


def title_of(function: Any, otherwise: str) -> str:
    return (inspect.getdoc(function) or otherwise).partition("\n")[0].removesuffix(".")


def check(function: Callable[[Any], float | None]) -> Check:
    """Makes a function a test. Its name names the test, and its docstring's first line is the title students see.

    It takes a `Test`. It passes by returning nothing, gives partial credit by returning a score from 0 to 1, and fails
    by raising `Wrong`.
    """
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 1:
        raise TypeError("Write a bare @check above a function of one argument: `def name(test):`.")
    name = function.__name__
    return Check(function, title_of(function, name), Path(function.__code__.co_filename), name)


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Lets an assignment's files import each other, and forgets them afterwards.

    Another assignment may use the same names. And a function whose module is forgotten travels to the worker by value,
    which it must, since the worker cannot read the folder.
    """
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            file = str(vars(sys.modules[name]).get("__file__") or "") if sys.modules[name] else ""
            if file.startswith(str(folder / name.partition(".")[0])) or Path(file).parent == folder:
                del sys.modules[name]


def load_checks(path: Path) -> dict[str, Check]:
    module = ModuleType(f"rlgrade_{path.stem}")
    module.__file__ = str(path)
    try:
        with importing_from(path.parent):
            sys.modules[module.__name__] = module
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise CannotGrade(explain_bug(error, (path.parent,))) from error
    return {name: value for name, value in vars(module).items() if isinstance(value, Check)}


def explain_bug(error: BaseException, folders: tuple[Path, ...]) -> str:
    """An exception in an assignment's code: the author's own line where there is one, and a hint for a misspelling."""
    frames = list(traceback.walk_tb(error.__traceback__))
    places = [(Path(frame.f_code.co_filename), line) for frame, line in frames]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno or 1))
        text = str(error.msg)
    file, line = ([place for place in places if place[0].parent in folders] or places)[-1]
    hint = ""
    if isinstance(error, NameError) and error.name:
        hint = suggestion(error.name, {*frames[-1][0].f_globals, *frames[-1][0].f_locals}, listing=False)
    elif isinstance(error, AttributeError) and error.name:
        hint = suggestion(error.name, dir(error.obj), listing=False)
    elif isinstance(error, ImportError) and error.name in sys.modules and "'" in text:
        text = text.partition(" (")[0]
        hint = suggestion(text.split("'")[1], dir(sys.modules[error.name]), listing=False)
    return f"{file.parent.name}/{file.name}, line {line}: {type(error).__name__}: {text}{f'. {hint}' if hint else ''}"
