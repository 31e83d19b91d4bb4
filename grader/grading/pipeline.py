"""Grades any number of submissions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.loading import Assignment
from grader.grading.job import Job, Outcome
from grader.grading.pool import available_cores, run_jobs
from grader.grading.summary import summarise
from grader.report import Report
from grader.sandbox.launcher import Sandbox
from grader.submission.submission import Submission

Part = tuple[int, int]  # an order's position, and the number of one of its jobs
Runner = Callable[[Iterable[tuple[Part, Job]], Sandbox, int], Iterator[tuple[Part, list[Outcome]]]]


@dataclass(frozen=True)
class Order:
    """One submission to grade. Its files are read only when its turn comes."""

    assignment: Assignment
    student: str
    read: Callable[[], Submission]
    secret: str
    tests: tuple[str, ...]
    curves: bool = False  # for a page; they take time to draw

    def report(self, outcomes: Sequence[Outcome]) -> Report:
        return summarise(self.assignment, self.student, self.tests, outcomes)


def grade(orders: Sequence[Order], sandbox: Sandbox, jobs: int | None = None) -> list[Report]:
    finished = dict(run_orders(orders, sandbox, jobs))
    return [order.report(finished[position]) for position, order in enumerate(orders)]


def run_orders(
    orders: Sequence[Order], sandbox: Sandbox, jobs: int | None = None, runner: Runner = run_jobs
) -> Iterator[tuple[int, list[Outcome]]]:
    """Yields each order's position with its outcomes, as it is finished."""
    processes = max(min(jobs or available_cores(), sum(len(order.tests) for order in orders)), 1)
    # Near the end, a submission's tests are spread over the processes, so that none of them stands idle.
    whole = len(orders) - processes if processes > 1 else len(orders)
    parts: dict[int, dict[int, list[Outcome]]] = defaultdict(dict)
    reported: set[int] = set()

    def split(position: int) -> list[tuple[str, ...]]:
        tests = orders[position].tests
        return [tests] if position < whole else [(name,) for name in tests]

    def queue() -> Iterator[tuple[Part, Job]]:
        for position, order in enumerate(orders):
            submission = order.read()
            for part, tests in enumerate(split(position)):
                if position not in reported:
                    job = Job(order.assignment, submission, tests, order.secret, order.curves, leads=part == 0)
                    yield (position, part), job

    for (position, part), outcomes in runner(queue(), sandbox, processes):
        if position in reported:
            continue
        parts[position][part] = outcomes
        if len(parts[position]) == len(split(position)) or (part == 0 and outcomes[0].load_failed):
            reported.add(position)
            yield position, [outcome for _, each in sorted(parts.pop(position).items()) for outcome in each]
