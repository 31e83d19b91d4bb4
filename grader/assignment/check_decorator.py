"""`@check`, which makes a test of a function."""

import dis
import functools
import inspect
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, overload

USAGE = (
    "Write a bare @check above a function of one argument, `def name(test):`, or give it `name`, `title` or `cases`. "
    "Weights go in assignment.toml."
)

CheckFunction = Callable[..., float | None]
Cases = Mapping[Any, Any] | Iterable[Any]


@dataclass(frozen=True, eq=False)
class Check:
    function: CheckFunction
    title: str
    source: Path = Path()  # the file of tests that offers it
    defined_as: str = ""  # the name that it has in `source`, if any
    settings: Mapping[str, Any] = field(default_factory=dict)  # what assignment.toml may override
    name: str = ""  # if it was given one
    cases: Mapping[str, Any] | None = None
    line: int | None = None  # the line of top-level code in `source` that made it, unless it was imported

    def tests(self, name: str) -> dict[str, "Check"]:
        """Itself, or a check for each of its cases."""
        if self.cases is None:
            return {name: self}
        return {
            f"{name}[{label}]": replace(
                self, function=functools.partial(_run_case, self.function, case), title=f"{self.title} ({label})"
            )
            for label, case in self.cases.items()
        }


@dataclass
class Collection:
    """The checks that the top-level code of one file makes."""

    namespace: dict[str, Any]
    made: dict[Check, dict[str, object]] = field(default_factory=dict)  # a named one with its `outer_values` then


collecting: ContextVar[Collection | None] = ContextVar("collecting", default=None)


@overload
def check(function: CheckFunction, *, name: str = "", title: str = "", cases: Cases | None = None) -> Check: ...
@overload
def check(*, name: str = "", title: str = "", cases: Cases | None = None) -> Callable[[CheckFunction], Check]: ...
def check(
    function: CheckFunction | None = None, *, name: str = "", title: str = "", cases: Cases | None = None
) -> Check | Callable[[CheckFunction], Check]:
    """Makes a function a test. Its name names the test, and its docstring's first line is the title students see.

    It takes a `Test`. It passes by returning nothing, gives partial credit by returning a score from 0 to 1, and fails
    by raising `Wrong`.

    With `cases`, the function takes a case as its second argument, and each case is a test, `name[label]`. The labels
    are the keys of a dictionary, or 1, 2, ... for a list. `name` and `title` replace the function's own, which lets a
    loop make several checks.
    """
    if function is None:
        return functools.partial(check, name=name, title=title, cases=cases)
    _refuse_wrong_signature(function, has_cases=cases is not None)
    if name and not name.isidentifier():
        raise ValueError(f"A check's name is made of letters, digits and _, unlike {name!r}.")
    inner = _unwrapped(function)
    title = title or title_of(inner, name or getattr(inner, "__name__", "check"))
    made = Check(function, title, name=name, cases=None if cases is None else _labelled(cases))

    frames = traceback.walk_stack(inspect.currentframe())
    top_level = next((frame for frame, _ in frames if frame.f_code.co_name == "<module>"), None)
    collection = collecting.get()
    if collection and top_level and top_level.f_globals is collection.namespace:
        made = replace(made, line=top_level.f_lineno)
        collection.made[made] = outer_values(made) if name else {}
        if name:  # it needs no variable, and takes its place among the file's other checks
            collection.namespace[f"check {len(collection.made)}"] = made
    return made


def title_of(function: Any, otherwise: str) -> str:
    return (inspect.getdoc(function) or otherwise).partition("\n")[0].removesuffix(".")


def code_of(made: Check) -> CodeType | None:
    return getattr(_unwrapped(made.function), "__code__", None)


def outer_values(made: Check) -> dict[str, object]:
    """The variables from outside its function that it reads, with their present values."""
    function = _unwrapped(made.function)
    if not isinstance(function, FunctionType):
        return {}
    codes = [function.__code__]
    for code in codes:  # the list grows as we go
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    names = {name for code in codes for name in _globals_read(code)}
    values = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values


def _globals_read(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}


def _unwrapped(function: CheckFunction) -> CheckFunction:
    return function.func if isinstance(function, functools.partial) else function


def _refuse_wrong_signature(function: CheckFunction, has_cases: bool) -> None:
    arguments = ["test", "case"] if has_cases else ["test"]
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        problem = "A check with `cases` takes two arguments, `def name(test, case):`." if has_cases else USAGE
        raise TypeError(problem) from None


def _labelled(cases: Cases) -> dict[str, Any]:
    """A list's cases are numbered. Their values would make better labels, but students see those of hidden tests."""
    pairs = list(cases.items() if isinstance(cases, Mapping) else enumerate(cases, start=1))
    labelled = {str(label): case for label, case in pairs}
    if not labelled or len(labelled) < len(pairs):
        raise ValueError("`cases` needs at least one case, and another label for each.")
    return labelled


def _run_case(function: CheckFunction, case: Any, test: Any) -> float | None:
    return function(test, case)
