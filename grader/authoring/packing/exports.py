"""Autograders for other platforms. Each holds the hidden tests and the secret, but no solution."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from grader.assignment import calculators
from grader.assignment.loading import Assignment
from grader.assignment.packages import pip_names
from grader.assignment.spec import Limits
from grader.authoring.packing.filling import filled
from grader.authoring.packing.freezing import freeze
from grader.authoring.packing.wheel import build_wheel, requirements, zipped
from grader.authoring.platforms.bundle import BUNDLE_FILE, GRADESCOPE_MAX_MINUTES, Bundle
from grader.errors import CannotGrade
from grader.own_code import code_files
from grader.reports import json

# What the grader itself needs, for unpacking, importing and judging.
_OWN_SECONDS, _OWN_MEGABYTES = 20, 512


class Export(NamedTuple):
    archive: bytes
    advice: list[str]  # what the instructor must set on the platform, or should know first


class Allowance(NamedTuple):
    """The time and memory that a platform gives to one run of the grader."""

    seconds: int
    megabytes: int


def gradescope(assignment: Assignment, secret: str, unconfined: bool) -> Export:
    scripts = {"setup.sh": filled("gradescope-setup"), "run_autograder": filled("gradescope-run")}
    files = scripts | dict([build_wheel()]) | _bundle(assignment, secret, unconfined)
    files["requirements.txt"] = _requirements(assignment)
    needed = _needed_for(assignment, assignment.tests)
    minutes = math.ceil(needed.seconds / 60)
    advice = [
        f"In Gradescope, set {assignment.spec.points} points, a container with at least {needed.megabytes} MB, "
        f"and a timeout of at least {min(minutes, GRADESCOPE_MAX_MINUTES)} minutes."
    ]
    if minutes > GRADESCOPE_MAX_MINUTES:
        advice.append(
            f"That is Gradescope's longest timeout, but the tests' limits add up to {minutes} minutes. A run "
            "that takes so long fails without a score. Grade that work with `rlgrade grade`."
        )
    return Export(zipped(files, executable=scripts, private=True), advice)


def recodex(assignment: Assignment, secret: str, unconfined: bool, worker: Allowance) -> Export:
    """`worker` is the most that ReCodEx's workers allow. They abort a job that asks for more."""
    shortfalls = _shortfalls(assignment, worker)
    if not _fits(assignment, worker):
        remedy = "Otherwise lower the assignment's limits and say so in its task, or grade with `rlgrade grade`."
        raise CannotGrade(
            " ".join([f"ReCodEx would give 0 to correct solutions of {assignment.name}.", *shortfalls, remedy])
        )
    source = {f"source/{name}": content for name, content in _bundle(assignment, secret, unconfined).items()}
    program = code_files() | source | {"__main__.py": filled("recodex-main")}
    calculator, config = _score_config(assignment)
    limits = {}
    for name in assignment.tests:
        needed = _needed_for(assignment, assignment.with_prerequisites(name))
        limits[name] = Allowance(min(needed.seconds, worker.seconds), min(needed.megabytes, worker.megabytes))
    readme = filled(
        "recodex-readme",
        name=assignment.name,
        spec=assignment.spec,
        tests=limits,
        worker=worker,
        shortfalls=shortfalls,
        calculator=calculator,
        unpacked_files=len(program),
        has_hidden_tests=len(assignment.public_tests) < len(assignment.tests),
    )
    files = {
        "rlgrade-judge": b"#!/usr/bin/env python3\n" + zipped(program, private=True),
        "README.md": readme,
        "score-config.json": json.render(config).encode(),
        "requirements.txt": _requirements(assignment),
    }
    archive = zipped(files, executable=["rlgrade-judge"], private=True)
    return Export(archive, ["Its README.md has the steps to take in ReCodEx.", *shortfalls])


def _requirements(assignment: Assignment) -> bytes:
    """The grader's packages, and those that the assignment lets students import."""
    return "\n".join([*requirements(), *pip_names(assignment.spec.packages), ""]).encode()


def _needed_for(assignment: Assignment, tests: Iterable[str]) -> Allowance:
    """Enough that our own limits end a slow or greedy test before the platform's do."""
    limits = [assignment.tests[name].limits for name in tests]
    seconds = sum(each.wall_limit for each in limits)
    megabytes = max(each.memory_mb for each in limits)
    return Allowance(math.ceil(seconds) + _OWN_SECONDS, math.ceil(megabytes) + _OWN_MEGABYTES)


def _fits(assignment: Assignment, worker: Allowance) -> bool:
    """Whether a test can have the CPU time that it offers, and any memory that its author asked for.

    The default memory is only a guard, and more than a usual worker has.
    """
    megabytes = max(worker.megabytes, Limits().memory_mb)
    limits = (case.limits for case in assignment.tests.values())
    return all(each.cpu_seconds <= worker.seconds and each.memory_mb <= megabytes for each in limits)


def _shortfalls(assignment: Assignment, worker: Allowance) -> list[str]:
    """Says where the workers would stop code that keeps within the assignment's limits."""
    shortfalls = []
    needs = {name: _needed_for(assignment, assignment.with_prerequisites(name)) for name in assignment.tests}
    if slow := [name for name, needed in needs.items() if needed.seconds > worker.seconds]:
        seconds = max(needed.seconds for needed in needs.values())
        shortfalls.append(
            f"After {worker.seconds} s, ReCodEx would stop slow code that the assignment still allows, in: "
            f"{', '.join(slow)}. If your workers allow it, export with --worker-seconds {seconds}."
        )
    if (megabytes := max(needed.megabytes for needed in needs.values())) > worker.megabytes:
        shortfalls.append(
            f"{worker.megabytes} MB leaves code less memory than the assignment allows. "
            f"If your workers allow it, export with --worker-memory {megabytes}."
        )
    return shortfalls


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
