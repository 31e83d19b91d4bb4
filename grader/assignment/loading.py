"""Loads an assignment: its settings in one edition, and its tests."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from grader.assignment import calculators
from grader.assignment.catalogue import BUNDLED, SPEC_FILE, file_in, files_in
from grader.assignment.check_decorator import Check
from grader.assignment.checks import TestFile, load_checks
from grader.assignment.layers import Layers, locate, read_layers
from grader.assignment.offered import Offered, read_offered
from grader.assignment.options import Declarations, spelt_as_declared
from grader.assignment.shared import shared_folders_around, shared_folders_used
from grader.assignment.spec import Limits, Spec, TestSettings
from grader.errors import CannotGrade
from grader.settings_file import Table, converted, plain_key
from grader.text import suggestion


@dataclass(frozen=True)
class TestCase:
    name: str
    family: str  # the name without the number that a repeated test gets
    check: Check
    settings: TestSettings
    limits: Limits

    def answers_to(self, name: str) -> bool:
        return plain_key(name) in (plain_key(self.name), *_names_of(self.family))


def _names_of(family: str) -> tuple[str, ...]:
    """A parametrised test, `name[case]`, also goes by the name of its function."""
    return plain_key(family.partition("[")[0]), plain_key(family)


@dataclass(frozen=True, eq=False)
class Assignment:
    folders: tuple[Path, ...]  # its own first, then those that it extends
    edition: str | None
    spec: Spec
    tests: dict[str, TestCase]
    declarations: Declarations
    offered: Offered

    @property
    def folder(self) -> Path:
        return self.folders[0]

    @property
    def shared_folders(self) -> list[Path]:
        """Those that its files import."""
        return list(dict.fromkeys(shared for folder in self.folders for shared in shared_folders_used(folder)))

    @property
    def private_folders(self) -> tuple[Path, ...]:
        """What student code must not read."""
        return *self.folders, *shared_folders_around(self.folders)

    @property
    def name(self) -> str:
        return self.folder.name + (f"@{self.edition}" if self.edition else "")

    @property
    def public_tests(self) -> tuple[str, ...]:
        return tuple(name for name, case in self.tests.items() if not case.settings.hidden)

    def file(self, name: str) -> Path:
        """Its own file of that name, or else the one that it inherits."""
        for folder in self.folders:
            if path := file_in(folder, name):
                return path
        raise CannotGrade(f"{self.folder} has no {name}. `rlgrade new` shows what an assignment holds.")

    def program(self, stem: Literal["solution", "template"]) -> Path:
        """A Python file or a notebook. Where a folder has both, the kind that students hand in."""
        names = [f"{stem}.ipynb", f"{stem}.py"] if self.spec.is_notebook else [f"{stem}.py", f"{stem}.ipynb"]
        found = (path for folder in self.folders for name in names if (path := file_in(folder, name)))
        return next(found, None) or self.file(names[0])

    def tests_named(self, name: str) -> list[str]:
        if found := [each for each, case in self.tests.items() if case.answers_to(name)]:
            return found
        raise CannotGrade(f"{self.name} has no test '{name}'. {suggestion(name, self.tests)}")

    def with_prerequisites(self, name: str) -> tuple[str, ...]:
        """The tests that decide this one's score, itself last."""
        needed = {each for one in self.tests[name].settings.requires_any for each in self.with_prerequisites(one)}
        return tuple(each for each in self.tests if each in needed or each == name)

    def score(self, scores: Mapping[str, float]) -> float:
        """The overall score. Tests that were not run, as hidden ones in a student's check, do as well as the rest."""
        scoring = self.spec.scoring
        weights = {name: case.settings.weight for name, case in self.tests.items()}
        if scoring.calculator == "weighted" and any(weights[name] for name in scores):
            return calculators.weighted(scores, weights)
        if scoring.calculator == "expression":
            assumed = dict.fromkeys(self.tests, calculators.uniform(scores))
            return calculators.expression({**assumed, **scores}, scoring.expression)
        return calculators.uniform(scores)

    def __reduce__(self) -> tuple[Any, ...]:
        # Checks are loaded by path, so another judging process loads them for itself.
        return load_assignment, (self.folder, self.edition)


def find_assignment(reference: str) -> Assignment:
    """`reference` is a folder or a bundled name, either with an optional `@EDITION`."""
    return load_assignment(*locate(reference))


@functools.cache
def load_assignment(folder: Path, edition: str | None) -> Assignment:
    layers = read_layers(folder, edition)
    spec, path = layers.spec(), folder / SPEC_FILE
    found = {each: _tests_in(each) for each in reversed(layers.folders)}
    checks: dict[str, Check] = {}
    for each in found.values():
        checks |= each.checks
    if not checks:
        raise CannotGrade(f"{folder} has no tests. Mark a function in checks.py with @check, or add a test_*.py.")
    declarations = sum((each.declarations for each in found.values()), Declarations())
    _check_options(layers, found, declarations, is_handout=spec.withheld_tests > 0)
    spec = replace(spec, options=spelt_as_declared(spec.options, declarations.by_name()))
    tests = {case.name: case for case in _cases(spec, layers, checks)}
    assignment = Assignment(layers.folders, edition, spec, tests, declarations, read_offered(spec, layers.folders))
    if bool(spec.scoring.expression) != (spec.scoring.calculator == "expression"):
        raise CannotGrade(f"{path}: 'scoring.expression' and calculator = \"expression\" go together.")
    if spec.scoring.calculator == "weighted" and not any(case.settings.weight for case in assignment.tests.values()):
        raise CannotGrade(f"{path}: every test weighs 0. Give some test a weight.")
    try:
        if assignment.score(dict.fromkeys(assignment.tests, 1.0)) <= 0:
            raise ValueError("Passing every test would score 0.")
    except ValueError as error:
        raise CannotGrade(f"{path}: 'scoring.expression': {error}") from error
    return assignment


def pytest_files_in(folder: Path) -> list[Path]:
    return sorted({*files_in(folder, "test_*.py"), *files_in(folder, "*_test.py")})


def _tests_in(folder: Path) -> TestFile:
    """Those of all its files together."""
    files = [load_checks(path) for path in files_in(folder, "checks*.py")]
    if pytest_files := pytest_files_in(folder):
        from grader.assignment.pytest_files import load_pytest_file

        files += map(load_pytest_file, pytest_files)
    checks: dict[str, Check] = {}
    for file in files:
        for name, check in file.checks.items():
            if checks.setdefault(name, check) is not check:
                raise CannotGrade(f"{checks[name].source} and {check.source} both have a test '{name}'. Rename one.")
    return TestFile(checks, sum((file.declarations for file in files), Declarations()))


def _check_options(layers: Layers, offered: dict[Path, TestFile], declarations: Declarations, is_handout: bool) -> None:
    """Tests that declare no option of their own may read any key. A handout may have lost a declaration."""
    for written in layers.options:
        folder = written.path.parent
        readers = [each for each in layers.folders if each == folder or each.parent != BUNDLED]
        all_declared = all(offered[each].declarations.own or not offered[each].checks for each in readers)
        has_tests = any(offered[each].checks for each in layers.folders[: layers.folders.index(folder) + 1])
        written.check(declarations.by_name(), all_declared=all_declared and not is_handout, has_tests=has_tests)


def _cases(spec: Spec, layers: Layers, checks: dict[str, Check]) -> Iterator[TestCase]:
    path = layers.folders[0] / SPEC_FILE
    earlier: dict[str, list[str]] = {}
    taken: set[str] = set()
    for family, table in _tables(checks, layers.table.get("tests", {}), path).items():
        settings = converted(table, TestSettings, checks[family].source, f"the markers of '{family}'")
        for required in settings.requires_any:
            if plain_key(required) not in earlier:
                hint = suggestion(required, earlier, listing=False) or "Tests run in the order of their functions."
                raise CannotGrade(f"{path}: 'tests.{family}.requires_any': '{required}' is no earlier test. {hint}")
        resolved = tuple(name for required in settings.requires_any for name in earlier[plain_key(required)])
        limits = replace(spec.limits, cpu_seconds=settings.cpu_seconds or spec.limits.cpu_seconds)
        names = [family] if settings.repeat == 1 else [f"{family}_{number + 1}" for number in range(settings.repeat)]
        for name in names:
            if name in taken:
                raise CannotGrade(f"{path}: 'repeat' gives a second test the name '{name}'. Rename one.")
            taken.add(name)
            for alias in {plain_key(name), *_names_of(family)}:
                earlier.setdefault(alias, []).append(name)
            yield TestCase(name, family, checks[family], replace(settings, requires_any=resolved), limits)


def _tables(checks: dict[str, Check], written: dict[str, Table], path: Path) -> dict[str, Table]:
    """Each check's settings: its markers, under what assignment.toml says of it."""
    tables = {family: dict(check.settings) for family, check in checks.items()}
    # One case of a parametrised test has the last word over its function.
    for name in sorted(written, key=lambda name: "[" in name):
        meant = [name] if name in checks else [family for family in checks if plain_key(name) in _names_of(family)]
        if not meant:
            raise CannotGrade(f"{path}: [tests.{name}] matches no test. {suggestion(name, checks)}")
        for family in meant:
            tables[family] |= written[name]
    return tables
