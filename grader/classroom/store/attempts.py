"""The records of the store. Their JSON is part of its format."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.downloads.layouts import Sender
from grader.report import Report


class Basis(Struct, frozen=True):
    """Digests of everything besides the files that decided a result."""

    tests: str
    secret: str
    grader: str
    libraries: str
    confinement: str
    scoring: str


class Grading(Struct, frozen=True):
    time: datetime
    basis: Basis
    report: Report
    threshold: float  # the percentage below which the score earns nothing


class Work(Struct, frozen=True):
    """A set of files in the store."""

    digest: str
    listed_ids: tuple[str, ...] = ()  # its team, by its own word


class Attempt(Struct, frozen=True):
    """One student's files for one assignment. Handing in the same files again is no new attempt."""

    assignment: str
    sender: Sender
    work: Work
    latest: bool = True  # it was this student's in the last download that had them
    withdrawn: bool = False  # by the instructor; it stays in the store, but counts for nothing
    grading: Grading | None = None  # the last one

    @property
    def owner(self) -> tuple[str, str, str]:
        return self.assignment, self.sender.platform, self.sender.student

    @property
    def key(self) -> tuple[str, str, str, str]:
        return *self.owner, self.work.digest

    @property
    def report(self) -> Report:
        assert self.grading
        return self.grading.report


def merged(known: Iterable[Attempt], arrived: Iterable[Attempt]) -> list[Attempt]:
    """All attempts, in the order in which they were first seen."""
    attempts = {attempt.key: attempt for attempt in known}
    latest = {attempt.owner: key for key, attempt in attempts.items() if attempt.latest}
    for attempt in arrived:
        if earlier := attempts.get(attempt.key):
            attempt = replace(earlier, sender=_combined(earlier.sender, attempt.sender))
        attempts[attempt.key] = attempt
        latest[attempt.owner] = attempt.key
    return [replace(attempt, latest=latest[attempt.owner] == key) for key, attempt in attempts.items()]


def _combined(earlier: Sender, later: Sender) -> Sender:
    """The files were there by the earlier time, whatever a later download says."""
    return replace(
        later,
        aliases=later.aliases or earlier.aliases,
        submitted_at=min(filter(None, [earlier.submitted_at, later.submitted_at]), default=None),
        late=earlier.late and later.late,
    )
