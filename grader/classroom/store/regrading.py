"""Brings attempts up to date, running only those whose outcomes the store lacks, and says whose points moved."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.assignment.loading import Assignment
from grader.classroom.store.attempts import Attempt, Grading
from grader.classroom.store.basis import basis_of, changes, outcome_key
from grader.classroom.store.store import Store
from grader.grading.job import Outcome
from grader.grading.pipeline import Order
from grader.report import Report

Run = Callable[[Sequence[Order]], Iterator[tuple[int, list[Outcome]]]]


@dataclass(frozen=True)
class Move:
    attempt: Attempt
    before: Report
    reasons: list[str]


class Regrader:
    def __init__(self, store: Store, assignments: Mapping[str, Assignment], secret: str, confined: bool) -> None:
        self.runs = 0  # how many submissions' code was run
        self._store = store
        self._assignments = assignments
        self._secret = secret
        self._bases = {name: basis_of(assignment, secret, confined) for name, assignment in assignments.items()}

    def order(self, attempt: Attempt) -> Order:
        assignment = self._assignments[attempt.assignment]
        read = functools.partial(self._store.submission, attempt.work)
        return Order(assignment, attempt.sender.student, read, self._secret, tuple(assignment.tests))

    def graded(self, attempt: Attempt, outcomes: Sequence[Outcome]) -> Attempt:
        basis, report = self._bases[attempt.assignment], self.order(attempt).report(outcomes)
        if attempt.grading and (attempt.grading.basis, attempt.grading.report) == (basis, report):
            return attempt
        threshold = self._assignments[attempt.assignment].spec.scoring.threshold
        return replace(attempt, grading=Grading(datetime.now(UTC).replace(microsecond=0), basis, report, threshold))

    def regrade(self, attempts: Sequence[Attempt], run: Run, afresh: bool) -> list[Attempt]:
        """Earlier attempts are graded too, since any of them may be the best. Equal files run once."""
        keys = [outcome_key(self._bases[attempt.assignment], attempt.work.digest) for attempt in attempts]
        outcomes = {key: found for key in set(keys) if not afresh and (found := self._store.outcomes(key))}
        waiting = list({key: each for key, each in zip(keys, attempts, strict=True) if key not in outcomes}.items())
        self.runs += len(waiting)
        for position, finished in run([self.order(attempt) for _, attempt in waiting]) if waiting else ():
            key = waiting[position][0]
            outcomes[key] = finished
            # The cause of a grader error may pass, so that submission runs again next time.
            if all(outcome.result.verdict != "grader_error" for outcome in finished):
                self._store.keep_outcomes(key, finished)
        return [self.graded(attempt, outcomes[key]) for key, attempt in zip(keys, attempts, strict=True)]


def moves(known: Sequence[Attempt], attempts: Iterable[Attempt]) -> list[Move]:
    """A student's latest attempt is held against the one that was latest before, and any other against itself."""
    itself = {attempt.key: attempt for attempt in known}
    was_latest = {attempt.owner: attempt for attempt in known if attempt.latest}
    found = []
    for attempt in attempts:
        before = was_latest.get(attempt.owner) if attempt.latest else itself.get(attempt.key)
        if before and before.report.points != attempt.report.points:
            found.append(Move(attempt, before.report, reasons(before, attempt)))
    return found


def reasons(before: Attempt, after: Attempt) -> list[str]:
    assert before.grading and after.grading
    found = ["the files changed"] if before.work.digest != after.work.digest else []
    found = found + changes(before.grading.basis, after.grading.basis) or ["it was run again"]
    earlier = {result.test_name: result.verdict for result in before.report.test_results}
    return found + [
        f"{result.test_name} went from {earlier[result.test_name]} to {result.verdict}"
        for result in after.report.test_results
        if earlier.get(result.test_name, result.verdict) != result.verdict
    ]
