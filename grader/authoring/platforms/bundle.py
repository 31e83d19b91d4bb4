"""The settings that an export carries."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from grader.assignment.layers import locate
from grader.assignment.loading import Assignment, load_assignment
from grader.assignment.packages import require_packages
from grader.errors import CannotGrade
from grader.sandbox.launcher import UNCONFINED, Sandbox
from grader.sandbox.probe import confinement_problem

BUNDLE_FILE = "bundle.json"
GRADESCOPE_MAX_MINUTES = 40


class Bundle(msgspec.Struct):
    assignment: str
    secret: str
    may_run_unconfined: bool

    def sandbox(self, choices: Iterable[Sandbox]) -> Sandbox:
        """The first of `choices` that works here."""
        for sandbox in choices:
            if not (problem := confinement_problem(sandbox)):
                return sandbox
        if self.may_run_unconfined:
            return UNCONFINED
        raise CannotGrade(f"Student code cannot be confined here: {problem}. To accept that, export with --unconfined.")


def open_bundle(folder: Path) -> tuple[Bundle, Assignment]:
    bundle = msgspec.json.decode((folder / BUNDLE_FILE).read_bytes(), type=Bundle)
    assignment = load_assignment(*locate(bundle.assignment, folder))
    require_packages(assignment.name, assignment.spec.packages)
    return bundle, assignment
