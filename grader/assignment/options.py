"""The [options] table, which the checks read. A misspelt option would change nothing, and nobody would notice."""

import difflib
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Annotated, Any, Generic, TypeVar

from msgspec import NODEFAULT, Meta

from grader.assignment.catalogue import SPEC_FILE
from grader.errors import CannotGrade
from grader.settings_file import Table, converted, plain_key
from grader.text import suggestion

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    """Declares a key of [options] in assignment.toml: `SIZE = Option("size", int, default=10, minimum=1)`.

    Write it at the top level of a file, and read it in a check with `SIZE.of(test)`. `kind` is a type such as `bool`,
    `int`, `float`, `str`, `list[float]` or `Literal["first", "any"]`. Without a `default`, the key must be set.
    A value of another type, or a key that nothing declares, is refused when the assignment is loaded.
    """

    name: str
    kind: type[T]
    default: Any = NODEFAULT
    _: KW_ONLY
    minimum: float | None = None
    maximum: float | None = None

    def of(self, test: Any) -> T:
        """The option's value in the assignment of this `Test`."""
        if self.name in test.options or self.default is NODEFAULT:
            return self.read(test.options[self.name], Path(SPEC_FILE))
        default: T = self.default
        return default

    def read(self, value: object, path: Path) -> T:
        """`value` as this option's kind. If it is of another, the error names the file at `path`."""
        kind: Any = Annotated[self.kind, Meta(ge=self.minimum, le=self.maximum)]
        checked: T = converted(value, kind, path, f"'options.{self.name}'")
        return checked


class Options(dict[str, Any]):
    """`test.options`. As everywhere in assignment.toml, letter case in a key does not matter."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.keys_read: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            hint = suggestion(name, self.keys(), listing=False)
            raise CannotGrade(f"A check reads 'options.{name}', which assignment.toml does not set. {hint}".strip())
        return super().__getitem__(self._look_up(name))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._look_up(str(name)))

    def get(self, name: str, default: Any = None) -> Any:
        if name in self:
            return self[name]
        return default

    def __iter__(self) -> Iterator[str]:
        self.keys_read.update(self.keys())
        return super().__iter__()

    def items(self) -> Any:
        return {key: self[key] for key in self}.items()

    def values(self) -> Any:
        return {key: self[key] for key in self}.values()

    def _look_up(self, name: str) -> str:
        key = _spelling_among(self.keys(), name)
        self.keys_read.add(key)
        return key


@dataclass(frozen=True)
class Declarations:
    """The options that some files of tests declare."""

    own: tuple[Option[Any], ...] = ()
    imported: tuple[Option[Any], ...] = ()  # those of the modules whose functions they import

    def __add__(self, other: "Declarations") -> "Declarations":
        return Declarations(self.own + other.own, self.imported + other.imported)

    def by_name(self) -> dict[str, Option[Any]]:
        return {option.name: option for option in self.imported + self.own}


def declared_in(modules: Iterable[ModuleType]) -> Declarations:
    """`modules` are the assignment's own, which `sys.modules` has forgotten."""
    values = [value for module in modules for value in vars(module).values()]
    homes = {value.__module__ for value in values if isinstance(value, FunctionType | type)}
    imported = [value for home in homes if home in sys.modules for value in vars(sys.modules[home]).values()]
    return Declarations(_options_among(values), _options_among(imported))


def _options_among(values: Iterable[object]) -> tuple[Option[Any], ...]:
    """Options that are made in a loop lie in a list or a dictionary."""
    found: list[object] = []
    for value in values:
        if type(value) is dict:
            found += value.values()
        elif type(value) is list or type(value) is tuple:
            found += value
        else:
            found.append(value)
    return tuple(each for each in found if type(each) is Option)


@dataclass(frozen=True)
class WrittenOptions:
    """One [options] table, of an assignment or of one of its editions."""

    path: Path
    values: Table
    inherited: Table  # what it is laid over

    def check(self, declared: Mapping[str, Option[Any]], *, all_declared: bool, has_tests: bool) -> None:
        """Unless `all_declared`, a check may read any key from `test.options`, so only a near miss is refused."""
        seen = set()
        for written, value in self.values.items():
            key = _spelling_among([*declared, *self.inherited], written)
            if key in seen:
                raise CannotGrade(f"{self.path}: 'options.{written}' is given twice.")
            seen.add(key)
            if key in declared:
                declared[key].read(value, self.path)
            elif key in self.inherited:
                kind = type(self.inherited[key])
                converted(value, float if kind is int else kind, self.path, f"'options.{key}'")
            elif all_declared or self._is_near_miss(key, [*declared, *([] if has_tests else self.inherited)]):
                hint = suggestion(key, {*declared, *self.inherited})
                advice = "To add an option, declare it with `Option`."
                raise CannotGrade(
                    " ".join(filter(None, [f"{self.path}: no check reads 'options.{key}'.", hint, advice]))
                )

    def _is_near_miss(self, key: str, known: list[str]) -> bool:
        not_set = set(map(plain_key, known)) - set(map(plain_key, self.values))
        return bool(difflib.get_close_matches(plain_key(key), not_set, cutoff=0.8))


def spelt_as_declared(values: Table, declared: Iterable[str]) -> Table:
    return {_spelling_among(declared, key): value for key, value in values.items()}


def _spelling_among(known: Iterable[str], name: str) -> str:
    alike = [each for each in known if plain_key(each) == plain_key(name)]
    return alike[0] if alike and name not in alike else name
