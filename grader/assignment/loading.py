"""Loads an assignment: its settings in one edition, and its tests."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.assignment.catalogue import SPEC_FILE, file_in, files_in
from grader.assignment.checks import Check, load_checks
from grader.assignment.layers import Layers, locate, read_layers
from grader.assignment.spec import Limits, Spec, TestSettings
from grader.errors import CannotGrade
from grader.scoring import calculators
from grader.settings_file import converted, overlay
from grader.text import suggestion


@dataclass(frozen=True)
class TestCase:
    name: str
    family: str  # the name without the number that a repeated test gets
    check: Check
    settings: TestSettings
    limits: Limits

    def answers_to(self, name: str) -> bool:
        return name.lower() in (self.name.lower(), self.family.lower())


@dataclass(frozen=True)
class Assignment:
    folders: tuple[Path, ...]  # its own first, then those that it extends
    edition: str | None
    spec: Spec
    tests: dict[str, TestCase]

    @property
    def folder(self) -> Path:
        return self.folders[0]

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
    checks: dict[str, Check] = {}
    for each in reversed(layers.folders):
        checks |= _checks_in(each)
    if not checks:
        raise CannotGrade(f"{folder} has no tests. Mark a function in checks.py with @check, or add a test_*.py.")
    assignment = Assignment(layers.folders, edition, spec, {case.name: case for case in _cases(spec, layers, checks)})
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


def _checks_in(folder: Path) -> dict[str, Check]:
    found = [load_checks(path) for path in files_in(folder, "checks*.py")]
    if pytest_files := files_in(folder, "test_*.py"):
        from grader.assignment.pytest_files import load_pytest_file

        found += map(load_pytest_file, pytest_files)
    checks: dict[str, Check] = {}
    for name, check in (pair for each in found for pair in each.items()):
        if checks.setdefault(name, check) is not check:
            raise CannotGrade(f"{checks[name].source} and {check.source} both have a test '{name}'. Rename one.")
    return checks


def _cases(spec: Spec, layers: Layers, checks: dict[str, Check]) -> Iterator[TestCase]:
    path = layers.folders[0] / SPEC_FILE
    tables = overlay({name: dict(check.settings) for name, check in checks.items()}, layers.table.get("tests", {}))
    earlier: dict[str, list[str]] = {}
    for family, table in tables.items():
        if family not in checks:
            raise CannotGrade(f"{path}: [tests.{family}] matches no test. {suggestion(family, checks)}")
        settings = converted(table, TestSettings, checks[family].source, f"the markers of '{family}'")
        for required in settings.requires_any:
            if required.lower() not in earlier:
                hint = suggestion(required, earlier, listing=False)
                raise CannotGrade(f"{path}: 'tests.{family}.requires_any': '{required}' is no earlier test. {hint}")
        resolved = tuple(name for required in settings.requires_any for name in earlier[required.lower()])
        limits = replace(spec.limits, cpu_seconds=settings.cpu_seconds or spec.limits.cpu_seconds)
        names = [family] if settings.repeat == 1 else [f"{family}_{number + 1}" for number in range(settings.repeat)]
        earlier |= {family.lower(): names} | {name.lower(): [name] for name in names}
        for name in names:
            yield TestCase(name, family, checks[family], replace(settings, requires_any=resolved), limits)
