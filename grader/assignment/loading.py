"""Loads an assignment from its folder, in one edition."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from grader.assignment.catalogue import BUNDLED, SPEC_FILE, bundled_names
from grader.assignment.checks import Check, load_checks
from grader.assignment.spec import Spec, TestSettings
from grader.errors import CannotGrade
from grader.scoring import calculators
from grader.text import suggestion


@dataclass(frozen=True)
class TestCase:
    name: str
    check: Check
    settings: TestSettings
    family: str  # the name without the number that a repeated test gets

    def answers_to(self, name: str) -> bool:
        return name.lower() in (self.name.lower(), self.family.lower())


@dataclass(frozen=True)
class Assignment:
    folder: Path
    edition: str | None
    spec: Spec
    tests: dict[str, TestCase]

    @property
    def name(self) -> str:
        return self.folder.name + (f"@{self.edition}" if self.edition else "")

    def score(self, scores: Mapping[str, float]) -> float:
        """The overall score. Tests that were not run, as hidden ones in a student's check, do as well as the rest."""
        scoring = self.spec.scoring
        if scoring.calculator == "uniform":
            return calculators.uniform(scores)
        if scoring.calculator == "weighted":
            return calculators.weighted(scores, {name: test.settings.weight for name, test in self.tests.items()})
        assumed = dict.fromkeys(self.tests, calculators.uniform(scores))
        return calculators.expression({**assumed, **scores}, scoring.expression)

    def __reduce__(self) -> tuple[Any, ...]:
        # Checks are loaded by path, so another judging process loads them for itself.
        return _load, (self.folder, self.edition)


def find_assignment(reference: str) -> Assignment:
    """`reference` is a folder or a bundled name, either with an optional `@EDITION`."""
    name, _, edition = reference.rpartition("@")
    for place, chosen in ((reference, None), (name, edition)):
        for folder in (Path(place), BUNDLED / place.lower()):
            if place and (folder / SPEC_FILE).is_file():
                return _load(folder.resolve(), chosen)
    if Path(reference).is_dir():
        raise CannotGrade(f"{reference} is not an assignment: it has no {SPEC_FILE}.")
    raise CannotGrade(f"There is no assignment '{name or reference}'. {suggestion(name or reference, bundled_names())}")


@functools.cache
def _load(folder: Path, edition: str | None) -> Assignment:
    path = folder / SPEC_FILE
    try:
        spec = _read_spec(path, edition)
        assignment = Assignment(folder, edition, spec, _test_cases(spec, load_checks(folder / "checks.py")))
        if assignment.score(dict.fromkeys(assignment.tests, 1.0)) <= 0:
            raise ValueError("Passing every test would score 0. Give some test a weight.")
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise CannotGrade(f"{path}: {error}") from error
    return assignment


def _read_spec(path: Path, edition: str | None) -> Spec:
    table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    editions = msgspec.convert(table.pop("editions", {}), dict[str, dict[str, Any]])
    if edition is not None:
        if edition not in editions:
            others = f"It has {', '.join(editions)}; leave" if editions else "Leave"
            raise ValueError(f"There is no edition '{edition}'. {others} out '@{edition}' for the current one.")
        table = _overlay(table, editions[edition])
    return msgspec.convert(table, Spec)


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _overlay(base[key], value) if nested else value
    return merged


def _test_cases(spec: Spec, checks: dict[str, Check]) -> dict[str, TestCase]:
    for name in spec.tests:
        if name not in checks:
            raise ValueError(f"[tests.{name}] matches no check in checks.py. {suggestion(name, checks)}")
    cases: dict[str, TestCase] = {}
    for name, check in checks.items():
        settings = spec.tests.get(name, TestSettings())
        for required in settings.requires_any:
            if required not in cases:
                raise ValueError(f"[tests.{name}] requires '{required}', which is not an earlier test.")
        names = [name] if settings.repeat == 1 else [f"{name}_{number + 1}" for number in range(settings.repeat)]
        cases.update({each: TestCase(each, check, settings, name) for each in names})
    return cases
