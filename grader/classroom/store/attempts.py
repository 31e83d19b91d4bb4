"""The records of the store. Their JSON is part of its format."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.downloads.layouts import Sender
from grader.report import Report


class Basis(Struct, frozen=True, omit_defaults=True):  # so that a new field keeps the keys of older results
    """Digests of everything besides the files that decided a result."""

    tests: str
    secret: str
    grader: str
    libraries: str
    confinement: str
    scoring: str
    authored: str = ""  # the instructor's own files as they are, which any version digests alike


class Grading(Struct, frozen=True):
    time: datetime
    basis: Basis
    report: Report
    threshold: float  # the percentage below which the score earns nothing


class Work(Struct, frozen=True):
    """A set of files in the store."""

    digest: str
    listed_ids: tuple[str, ...] = ()  # its team, by its own word


class Account(NamedTuple):
    """One sender on one platform, in one assignment. Whose it is, is decided afresh in every run."""

    assignment: str
    platform: str
    sender: str


class Attempt(Struct, frozen=True):
    """One account's files for one assignment. Handing in the same files again is no new attempt."""

    assignment: str
    sender: Sender  # with the first time at which these files were handed in
    work: Work
    download: int = 0  # the last one that had it; the store numbers them as they are graded
    resubmitted_at: datetime | None = None  # the last time, if the same files came again
    withdrawn: bool = False  # by the instructor; it stays in the store, but counts for nothing
    grading: Grading | None = None  # the last one
    first_graded: datetime | None = None  # of work that is marked late; the store takes it from the gradings

    @property
    def account(self) -> Account:
        return Account(self.assignment, self.sender.platform, self.sender.account)

    @property
    def key(self) -> tuple[str, str, str, str]:
        return *self.account, self.work.digest

    @property
    def last_time(self) -> datetime | None:
        return self.resubmitted_at or self.sender.submitted_at

    @property
    def report(self) -> Report:
        assert self.grading
        return self.grading.report


def merged(known: Iterable[Attempt], arrived: Iterable[Attempt]) -> list[Attempt]:
    """All attempts, in the order in which they were first seen."""
    attempts = {attempt.key: attempt for attempt in known}
    for attempt in arrived:
        attempts[attempt.key] = combined(attempts[attempt.key], attempt) if attempt.key in attempts else attempt
    return list(attempts.values())


def combined(known: Attempt, again: Attempt) -> Attempt:
    """Two sightings of the same files. They were there by the earlier time, whatever a later download says."""
    both = [known, again]
    timed = [each for each in both if each.sender.submitted_at]
    # A draft's time says nothing of when the work was handed in.
    timed = [each for each in timed if not each.sender.draft] or timed
    times = sorted((time for each in timed for time in (each.sender.submitted_at, each.last_time) if time), key=_order)
    sender = replace(
        again.sender,
        aliases=again.sender.aliases or known.sender.aliases,
        submitted_at=times[0] if times else None,
        time_unread=not times and (known.sender.time_unread or again.sender.time_unread),
        late=known.sender.late and again.sender.late,
        draft=all(each.sender.draft for each in timed) if timed else again.sender.draft,
        serial=max(known.sender.serial, again.sender.serial),
    )
    last = times[-1] if times and times[-1] != times[0] else None
    return replace(known, sender=sender, download=max(known.download, again.download), resubmitted_at=last)


def latest_of(attempts: Sequence[Attempt]) -> Attempt:
    """By the platform's times or serial numbers. Where there are none, by the order of the downloads."""
    last_seen = max(reversed(attempts), key=lambda each: each.download)
    if last_seen.last_time:
        timed = (each for each in reversed(attempts) if each.last_time)
        return max(timed, key=lambda each: (_order(each.last_time), _order(each.sender.submitted_at), each.download))
    if last_seen.sender.serial:
        return max(reversed(attempts), key=lambda each: (each.sender.serial, each.download))
    return last_seen


def _order(time: datetime | None) -> datetime:
    """One platform's times all have a zone, or all lack one. Those of two need only be comparable."""
    return (time or datetime.min).replace(tzinfo=None)
