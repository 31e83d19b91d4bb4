"""Where points need every seed of a repeated test, the first seed that fails decides, and the rest need not run."""

from collections.abc import Iterable

from grader.assignment.loading import Assignment
from grader.assignment.points import points_for
from grader.report import TestResult

_ANY_MAXIMUM = 1_000_000  # a course may set other points, so rounding must not be what decides


def is_decisive(assignment: Assignment, name: str) -> bool:
    """Whether this is a seed whose failure leaves no points, however well every other test does."""
    if assignment.tests[name].settings.repeat == 1:
        return False
    score = assignment.score({each: 0 if each == name else 1 for each in assignment.tests})
    return points_for(score, _ANY_MAXIMUM, assignment.spec.scoring.threshold) == 0


def reason_to_skip(assignment: Assignment, name: str, earlier: Iterable[TestResult]) -> str | None:
    """Only earlier tests count, so that the report does not depend on which process was the fastest."""
    family = assignment.tests[name].family
    for result in earlier:
        other = result.test_name
        if result.score == 0 and assignment.tests[other].family == family and is_decisive(assignment, other):
            return f"Not run: {other} failed, and points need every seed."
    return None
