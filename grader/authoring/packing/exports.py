"""Autograders for other platforms. Each holds the hidden tests and the secret, but no solution."""

import math
from collections.abc import Iterable

import msgspec

from grader.assignment import calculators
from grader.assignment.loading import Assignment
from grader.authoring.packing.filling import filled
from grader.authoring.packing.freezing import freeze
from grader.authoring.packing.wheel import build_wheel, requirements, zipped
from grader.authoring.platforms.bundle import BUNDLE_FILE, Bundle
from grader.own_code import code_files
from grader.reports import json

_START_SECONDS = 20  # for unpacking, importing and judging


def gradescope(assignment: Assignment, secret: str, unconfined: bool) -> bytes:
    scripts = {"setup.sh": filled("gradescope-setup"), "run_autograder": filled("gradescope-run")}
    return zipped(scripts | dict([build_wheel()]) | _bundle(assignment, secret, unconfined), executable=scripts)


def recodex(assignment: Assignment, secret: str, unconfined: bool) -> bytes:
    source = {f"source/{name}": content for name, content in _bundle(assignment, secret, unconfined).items()}
    judge = b"#!/usr/bin/env python3\n" + zipped(code_files() | source | {"__main__.py": filled("recodex-main")})
    calculator, config = _score_config(assignment)
    seconds = {name: longest_seconds(assignment, assignment.with_prerequisites(name)) for name in assignment.tests}
    files = {
        "rlgrade-judge": judge,
        "README.md": filled("recodex-readme", spec=assignment.spec, tests=seconds, calculator=calculator),
        "score-config.json": json.render(config).encode(),
        "requirements.txt": "\n".join([*requirements(), ""]).encode(),
    }
    return zipped(files, executable=["rlgrade-judge"])


def longest_seconds(assignment: Assignment, tests: Iterable[str]) -> int:
    """How long a platform must wait, so that our own limits end a slow test before it does."""
    return math.ceil(sum(assignment.tests[name].limits.wall_limit for name in tests)) + _START_SECONDS


def _bundle(assignment: Assignment, secret: str, unconfined: bool) -> dict[str, bytes]:
    frozen = freeze(assignment)
    files = {f"assignment/{name}": content for name, content in frozen.files().items()}
    return files | {BUNDLE_FILE: msgspec.json.encode(Bundle(f"assignment/{frozen.reference}", secret, unconfined))}


def _score_config(assignment: Assignment) -> tuple[str, object]:
    scoring = assignment.spec.scoring
    if scoring.calculator == "expression":
        return "universal", calculators.parse(scoring.expression)
    if scoring.calculator == "uniform":
        return "uniform", {}
    # ReCodEx's weights are whole numbers.
    weights = {name: case.settings.weight for name, case in assignment.tests.items()}
    scale = next((10**n for n in range(2, 6) if all(round(w * 10**n, 6) % 1 == 0 for w in weights.values())), 10**6)
    return "weighted", {"testWeights": {name: round(weight * scale) for name, weight in weights.items()}}
