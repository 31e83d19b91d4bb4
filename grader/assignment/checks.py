"""Finds the checks in an assignment's checks.py."""

import inspect
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.errors import CannotGrade


@dataclass(frozen=True)
class Check:
    function: Callable[[Any], float | None]

    @property
    def title(self) -> str:
        summary = (inspect.getdoc(self.function) or self.function.__name__).partition("\n")[0]
        return summary.removesuffix(".")


def check(function: Callable[[Any], float | None]) -> Check:
    """Makes a function a test. Its name names the test, and its docstring's first line is the title students see.

    It takes a `Test`. It passes by returning nothing, gives partial credit by returning a score from 0 to 1, and fails
    by raising `Wrong`.
    """
    return Check(function)


def load_checks(path: Path) -> dict[str, Check]:
    # Left out of sys.modules, so that its functions travel to the worker by value: the worker cannot read this file.
    module = ModuleType("checks")
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise CannotGrade(f"{place}: {type(error).__name__}: {error}") from error
    checks = {name: value for name, value in vars(module).items() if isinstance(value, Check)}
    if not checks:
        raise CannotGrade(f"{path} has no tests. Mark a function with @check.")
    return checks
