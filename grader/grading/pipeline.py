"""Grades any number of submissions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from grader.assignment.loading import Assignment
from grader.grading.job import Job, Outcome, skipped_once_decided
from grader.grading.local import available_cores, run_jobs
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
    stops_when_decided: bool = False  # where points need every seed, none runs after one that failed

    def job(self, submission: Submission, tests: tuple[str, ...], leads: bool) -> Job:
        return Job(self.assignment, submission, tests, self.secret, self.curves, leads, self.stops_when_decided)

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
    known: dict[int, dict[str, Outcome]] = defaultdict(dict)
    reported: set[int] = set()
    under_way: set[Part] = set()

    if len(orders) == 1 and processes > 1 and orders[0].assignment.spec.shares_process:
        known[0] = _quick_outcomes(orders[0], sandbox, runner)
        if complete := _complete(orders[0], known[0]):
            yield 0, complete
            return

    def queue() -> Iterator[tuple[Part, Job]]:
        for position, order in enumerate(orders):
            submission = order.read()
            shares = [order.tests] if position < whole else [(name,) for name in order.tests]
            for part, tests in enumerate(shares):
                if position not in reported and tests[0] not in known[position]:
                    under_way.add((position, part))
                    job, finished = order.job(submission, tests, leads=part == 0), known[position]
                    searches = (finished[name].search for name in takewhile(finished.__contains__, order.tests))
                    yield (position, part), replace(job, searches=tuple(filter(None, searches)))

    for (position, part), outcomes in runner(queue(), sandbox, processes):
        under_way.discard((position, part))
        if position in reported:
            continue
        known[position] |= {outcome.result.test_name: outcome for outcome in outcomes}
        if complete := _complete(orders[position], known[position]):
            reported.add(position)
            del known[position]
            yield position, complete
            if under_way and len(reported) == len(orders) and orders[position].stops_when_decided:
                return  # which ends the seeds that are still running


def _quick_outcomes(order: Order, sandbox: Sandbox, runner: Runner) -> dict[str, Outcome]:
    """Short tests are over before a pool of judges has started."""
    job = replace(order.job(order.read(), order.tests, leads=True), only_if_quick=True)
    [(_, outcomes)] = runner([((0, 0), job)], sandbox, 1)
    return {outcome.result.test_name: outcome for outcome in outcomes}


def _complete(order: Order, known: Mapping[str, Outcome]) -> list[Outcome] | None:
    """All that the order's report needs, or None while some of it is missing."""
    outcomes: list[Outcome] = []
    for name in order.tests:
        skipped = skipped_once_decided(order.assignment, name, outcomes) if order.stops_when_decided else None
        if not (outcome := skipped or known.get(name)):
            return None
        outcomes.append(outcome)
        if outcomes[0].load_failed:
            break
    return outcomes
