"""What the parts of the accuracy benchmark share: its size, its secrets, and the way to the real pipeline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.assignment.loading import find_assignment
from grader.authoring.examples import Example, examples_of
from grader.grading.pipeline import grade
from grader.report import Report
from grader.sandbox.launcher import Sandbox


@dataclass
class Table:
    title: str
    method: str
    columns: list[str]
    target: str = ""
    met: bool = True
    rows: list[list[str | int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Study:
    assignments: tuple[str, ...]
    scale: float
    secret: str
    jobs: int | None

    def size(self, full: int) -> int:
        return math.ceil(round(full * self.scale, 6))

    def grade(self, examples: Sequence[Example]) -> list[Report]:
        """Grades each on all its tests, under a secret of its own."""
        orders = [
            replace(example.order(0), secret=f"{self.secret}/{example.name}/{number}")
            for number, example in enumerate(examples)
        ]
        return grade(orders, Sandbox(required=False), self.jobs)

    def grade_each(self, examples: Sequence[Example], times: int) -> list[tuple[Example, list[Report]]]:
        reports = self.grade([example for _ in range(times) for example in examples])
        return [(example, reports[number :: len(examples)]) for number, example in enumerate(examples)]


def examples(assignment: str, kind: str) -> list[Example]:
    """The "right" or the "wrong" ones. The template is no attempt, and would be too easy to catch."""
    return [
        each for each in examples_of(find_assignment(assignment)) if each.kind == kind and each.path.stem != "template"
    ]


def keeps_all_points(report: Report) -> bool:
    return report.points == report.max_points


def loses_points(report: Report) -> bool:
    """A withheld grade neither keeps points nor loses them, so it counts against the grader either way."""
    return report.points is not None and report.points < report.max_points
