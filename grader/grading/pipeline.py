"""Grades any number of submissions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.loading import Assignment
from grader.errors import CannotGrade
from grader.grading.job import Job, Outcome, grader_error
from grader.grading.pool import available_cores, run_jobs
from grader.grading.summary import summarise
from grader.intake.submission import Submission
from grader.report import Report
from grader.run.launcher import Sandbox


@dataclass(frozen=True)
class Order:
    """One submission to grade. Its files are read only when its turn comes."""

    assignment: Assignment
    student: str
    read: Callable[[], Submission]
    secret: str
    tests: tuple[str, ...]
    curves: bool = False  # for a page; they take time to draw


def grade(orders: Sequence[Order], sandbox: Sandbox, jobs: int | None = None) -> Iterator[tuple[int, Report]]:
    """Yields each report with its order's position, as it is finished."""
    processes = min(jobs or available_cores(), sum(len(order.tests) for order in orders))
    # Near the end, a submission's tests are spread over the processes, so that none of them stands idle.
    whole = len(orders) - processes if processes > 1 else len(orders)
    unreadable: dict[int, str] = {}
    parts: dict[int, dict[int, list[Outcome]]] = defaultdict(dict)

    def split(position: int) -> list[tuple[str, ...]]:
        tests = orders[position].tests
        return [tests] if position < whole else [(name,) for name in tests]

    def queue() -> Iterator[tuple[tuple[int, int], Job]]:
        for position, order in enumerate(orders):
            try:
                submission = order.read()
            except CannotGrade as error:
                unreadable[position] = str(error)
                continue
            for part, tests in enumerate(split(position)):
                if part == 0 or not _unloadable(parts[position]):
                    yield (
                        (position, part),
                        Job(order.assignment, submission, tests, order.secret, order.curves, leads=part == 0),
                    )

    reported = set()
    for (position, part), outcomes in run_jobs(queue(), sandbox, max(processes, 1)):
        finished = parts[position]
        finished[part] = outcomes
        if position not in reported and (len(finished) == len(split(position)) or _unloadable(finished)):
            reported.add(position)
            yield position, _report(orders[position], [each for key in sorted(finished) for each in finished[key]])
            if position < whole:
                del parts[position]
    for position, message in unreadable.items():
        order = orders[position]
        cases = [order.assignment.tests[name] for name in order.tests]
        yield position, _report(order, [grader_error(order.assignment, case, message, True) for case in cases])


def _unloadable(finished: dict[int, list[Outcome]]) -> bool:
    return 0 in finished and finished[0][0].load_failed


def _report(order: Order, outcomes: list[Outcome]) -> Report:
    return summarise(order.assignment, order.student, order.tests, outcomes)
