"""Brings attempts up to date, running only those whose outcomes the store lacks."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from grader.assignment.loading import Assignment
from grader.classroom.store.attempts import Attempt, Grading
from grader.classroom.store.basis import basis_of, changes, digest_of, installed_packages, outcome_key
from grader.classroom.store.store import Store
from grader.grading.job import Outcome
from grader.grading.pipeline import Order

RunOrders = Callable[[Sequence[Order]], Iterator[tuple[int, list[Outcome]]]]


class Regrader:
    def __init__(self, store: Store, assignments: Mapping[str, Assignment], secret: str, confined: bool) -> None:
        self.runs = 0  # how many submissions' code was run
        self._store = store
        self._assignments = assignments
        self._secret = secret
        self._installed = digest_of(installed_packages())
        self._bases = {name: basis_of(assignment, secret, confined) for name, assignment in assignments.items()}

    def order(self, attempt: Attempt) -> Order:
        assignment = self._assignments[attempt.assignment]
        read = functools.partial(self._store.submission, attempt.work)
        tests = tuple(assignment.tests)
        return Order(
            assignment, attempt.sender.student, read, self._secret, tests, curves=True, stops_when_decided=True
        )

    def graded(self, attempt: Attempt, outcomes: Sequence[Outcome]) -> Attempt:
        basis, report = self._bases[attempt.assignment], self.order(attempt).report(outcomes)
        if attempt.grading and (attempt.grading.basis, attempt.grading.report) == (basis, report):
            return attempt
        threshold = self._assignments[attempt.assignment].spec.scoring.threshold
        grading = Grading(datetime.now(UTC).replace(microsecond=0), basis, report, threshold)
        # As the store will give it back, with 10.0 for 10, or the next run would take every output for changed.
        return replace(attempt, grading=msgspec.json.decode(msgspec.json.encode(grading), type=Grading))

    def regrade(self, attempts: Sequence[Attempt], run: RunOrders, afresh: bool) -> list[Attempt]:
        """Earlier attempts are graded too, since any of them may be the best. Equal files run once."""
        keys = [outcome_key(self._bases[attempt.assignment], attempt.work.digest) for attempt in attempts]
        outcomes = {key: found for key in set(keys) if not afresh and (found := self._recall(key))}
        waiting = list({key: each for key, each in zip(keys, attempts, strict=True) if key not in outcomes}.items())
        self.runs += len(waiting)
        for position, finished in run([self.order(attempt) for _, attempt in waiting]) if waiting else ():
            key = waiting[position][0]
            outcomes[key] = self._set_curves_aside(key, finished)
            self._keep(key, outcomes[key])
        return [self.graded(attempt, outcomes[key]) for key, attempt in zip(keys, attempts, strict=True)]

    def _recall(self, key: str) -> list[Outcome] | None:
        return self._store.outcomes(key) or self._store.outcomes(digest_of(key, self._installed))

    def _set_curves_aside(self, key: str, outcomes: list[Outcome]) -> list[Outcome]:
        results = [outcome.result for outcome in outcomes]
        self._store.keep_curves(key, {each.test_name: each.curve for each in results if each.curve})
        return [replace(outcome, result=replace(outcome.result, curve=None)) for outcome in outcomes]

    def _keep(self, key: str, outcomes: list[Outcome]) -> None:
        """The cause of a grader error may pass, so it is not kept. Other withheld work may only lack a package."""
        results = [outcome.result for outcome in outcomes]
        key_until_next_install = digest_of(key, self._installed)
        for stale in (key, key_until_next_install):  # after --afresh
            self._store.forget_outcomes(stale)
        if all(result.verdict != "grader_error" for result in results):
            withheld = any(result.score is None for result in results)
            self._store.keep_outcomes(key_until_next_install if withheld else key, outcomes)


def what_changed(before: Attempt, after: Attempt) -> list[str]:
    """Why two gradings may differ, and in which tests they do."""
    assert before.grading and after.grading
    found = ["the files changed"] if before.work.digest != after.work.digest else []
    found += changes(before.grading.basis, after.grading.basis)
    if not found and before.report != after.report:
        found = ["it was run again"]
    earlier = {result.test_name: result.verdict for result in before.report.test_results}
    return found + [
        f"{result.test_name} went from {earlier[result.test_name]} to {result.verdict}"
        for result in after.report.test_results
        if earlier.get(result.test_name, result.verdict) != result.verdict
    ]
