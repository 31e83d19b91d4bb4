"""Gathers what one run is to grade: the download's attempts, joined with those that the store already has."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from grader.assignment.catalogue import BUNDLED, names_bundled
from grader.assignment.loading import Assignment, find_assignment
from grader.classroom.attention import Notice
from grader.classroom.downloads.reading import Download
from grader.classroom.rules.course import Course
from grader.classroom.sheets.worksheet import Worksheet
from grader.classroom.store.attempts import Account, Attempt, latest_of, merged
from grader.classroom.store.memory import Memory
from grader.classroom.store.store import Store
from grader.errors import CannotGrade


@dataclass(frozen=True)
class Batch:
    """The store as this run is to leave it."""

    attempts: list[Attempt]  # all, with those that arrived
    memory: Memory
    assignments: dict[str, Assignment] = field(default_factory=dict)  # those that this run grades
    arrived: list[Attempt] = field(default_factory=list)  # as the download had them
    notices: list[Notice] = field(default_factory=list)  # about this run alone

    @property
    def due(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.assignment in self.assignments]

    @property
    def sources(self) -> dict[str, str]:
        return {name: _source_of(assignment) for name, assignment in self.assignments.items()}

    def without(self, accounts: Iterable[Account]) -> "Batch":
        withdrawn = set(accounts)
        return replace(self, attempts=[each for each in self.attempts if each.account not in withdrawn])

    def with_results(self, graded: list[Attempt]) -> "Batch":
        new = {attempt.key: attempt for attempt in graded}
        return replace(self, attempts=[new.get(each.key, each) for each in self.attempts])

    def with_notices(self, notices: Iterable[Notice]) -> "Batch":
        return replace(self, notices=[*self.notices, *notices])

    def remembering(self, **changes: object) -> "Batch":
        return replace(self, memory=structs.replace(self.memory, **changes))

    def with_worksheet(self, worksheet: Worksheet, path: Path, switch: bool = False) -> "Batch":
        """Its times are those of the files that it came with. Given alone, it fills in the times that are missing."""
        name = self._assignment_of(worksheet, path)
        earlier = self.memory.worksheets.get(name)
        if earlier and switch:
            return self._without_worksheet(name).with_worksheet(worksheet, path)
        if earlier and worksheet.renumbers(earlier):
            raise CannotGrade(
                f"{path} numbers the students differently from the last worksheet of {name}, so one of the two is "
                "of another assignment. If the last one was wrong, give this one to `rlgrade grade` with "
                "--switch-worksheet."
            )
        by_account: dict[Account, list[Attempt]] = {}
        for attempt in self.arrived or self.attempts:
            if attempt.assignment == name and attempt.sender.platform == "moodle":
                by_account.setdefault(attempt.account, []).append(attempt)
        timed = []
        for latest in map(latest_of, by_account.values()):
            sender = worksheet.timed(latest.sender)
            if latest.last_time in (None, sender.submitted_at):
                timed.append(structs.replace(latest, sender=sender))
        worksheets = self.memory.worksheets | {name: worksheet.after(earlier)}
        uploads = dict(self.memory.first_uploads)
        if worksheets[name] != earlier:
            uploads.pop(name, None)
        with_times = replace(self, attempts=merged(_without_borrowed_times(self.attempts, timed), timed))
        return with_times.remembering(worksheets=worksheets, first_uploads=uploads)

    def _without_worksheet(self, name: str) -> "Batch":
        """Forgets that assignment's worksheet, and the times that it gave."""
        worksheets = dict(self.memory.worksheets)
        wrong = worksheets.pop(name)

        def is_timed_by_it(attempt: Attempt) -> bool:
            is_its_kind = (attempt.assignment, attempt.sender.platform) == (name, "moodle")
            return is_its_kind and wrong.timed(attempt.sender).submitted_at == attempt.last_time

        attempts = [_untimed(each) if is_timed_by_it(each) else each for each in self.attempts]
        return replace(self, attempts=attempts).remembering(worksheets=worksheets)

    def _assignment_of(self, worksheet: Worksheet, path: Path) -> str:
        """Moodle numbers its participants anew for each assignment, and a group keeps its name in all."""
        folders = [each for each in self.arrived or self.due or self.attempts if each.sender.platform == "moodle"]
        names = {each.assignment for each in folders if worksheet.participants_behind(each.sender)}
        numbers = {each.number for each in worksheet.participants}
        seen_in = {
            name
            for name, earlier in self.memory.worksheets.items()
            if any(
                each.number in numbers and each.name == worksheet.name_of(each.number) for each in earlier.participants
            )
        }
        if len(names) > 1:
            names = names & seen_in or names
        if not folders:
            names = set(self.assignments) if len(self.assignments) == 1 else seen_in
        if len(names) == 1:
            return names.pop()
        if len(self.assignments) == 1:
            raise CannotGrade(f"No participant of {path} is in this download. Are both of the same assignment?")
        raise CannotGrade(f"Cannot tell which assignment {path} is for. Give it to `rlgrade grade` with -a.")


def _without_borrowed_times(attempts: list[Attempt], timed: list[Attempt]) -> list[Attempt]:
    """New files that came with an old worksheet got the time of earlier files. It gives way to a time of their own."""
    new_times = {each.key: each.sender.submitted_at for each in timed}
    taken, kept = set(), []
    for attempt in attempts:
        time = attempt.sender.submitted_at
        gives_way = (attempt.account, time) in taken and new_times.get(attempt.key) not in (None, time)
        kept.append(_untimed(attempt) if gives_way else attempt)
        taken |= {(attempt.account, time), (attempt.account, attempt.last_time)}
    return kept


def _untimed(attempt: Attempt) -> Attempt:
    sender = structs.replace(attempt.sender, submitted_at=None, time_unread=False, draft=False)
    return structs.replace(attempt, sender=sender, resubmitted_at=None)


def is_assignment(name: str, course: Course | None) -> bool:
    return names_bundled(name) or bool(course and course.find_task(name))


def resolve(reference: str, course: Course | None) -> tuple[str, Assignment]:
    """With its name in the store. In a course, a name means that course's assignment, with its edition."""
    if course is None:
        assignment = find_assignment(reference)
        return assignment.name, assignment
    task = course.find_task(reference) or course.task(find_assignment(reference).name)
    if task.source is None:
        raise CannotGrade(f"{course.path} says that {task.key} is graded by hand.")
    return task.name, find_assignment(task.source)


def from_download(download: Download, assignments: Mapping[str, tuple[str, Assignment]], store: Store) -> Batch:
    """`assignments` has what `resolve` gives for each key of the download's hand-ins."""
    known, memory = store.attempts(), store.memory()
    number = 1 + max((attempt.download for attempt in known), default=0)
    arrived = []
    for reference, (name, assignment) in assignments.items():
        for hand_in in download.hand_ins[reference]:
            work = store.keep_files(download.submission(hand_in, assignment.spec.limits.submission_mb))
            arrived.append(Attempt(name, hand_in.sender, work, number))
    by_name = dict(assignments.values())
    attempts = merged(known, arrived)
    if _same_but_for_the_download(known, attempts):
        attempts = known
    # One sender's files do not settle what was unclear in the whole class's download.
    earlier = {each.account for each in known if each.assignment in by_name}
    complete = earlier <= {each.account for each in arrived}
    doubts = {
        name: list(dict.fromkeys(download.doubts + ([] if complete else memory.download_doubts.get(name, []))))
        for name in by_name
    }
    return Batch(attempts, memory, by_name, arrived).remembering(download_doubts=memory.download_doubts | doubts)


def _same_but_for_the_download(known: list[Attempt], attempts: list[Attempt]) -> bool:
    """Whether this is the last download over again, which then leaves the store as it was."""
    last = max((each.download for each in known), default=0)
    return len(known) == len(attempts) and all(
        new == (structs.replace(old, download=last + 1) if old.download == last else old)
        for old, new in zip(known, attempts, strict=True)
    )


def from_store(reference: str | None, course: Course | None, store: Store) -> Batch:
    sources = current_sources(course, store)
    if reference:
        if reference in sources:
            name, assignment = reference, find_assignment(sources[reference])
        else:
            name, assignment = resolve(reference, course)
        sources = {name: _source_of(assignment)} if name in sources else {}
    if not sources:
        raise CannotGrade(
            f"Nothing has been graded yet{f' for {reference}' if reference else ''}. Give the download's PATH."
        )
    return Batch(store.attempts(), store.memory(), {name: find_assignment(source) for name, source in sources.items()})


def current_sources(course: Course | None, store: Store) -> dict[str, str]:
    """Where each graded assignment is now. In a course, the course file says."""
    sources = store.sources()
    if course:
        return {task.name: task.source for task in course.tasks if task.source and task.name in sources}
    return {name: _followed(source) for name, source in sources.items()}


def _followed(source: str) -> str:
    """An assignment that moved with the course's folder is looked for in the current one, under the same subfolders."""
    path = Path(source)
    places = (path, *(Path(*path.parts[start:]) for start in range(1, len(path.parts))))
    found = (place for place in places if place.is_dir() or Path(str(place).rpartition("@")[0] or place).is_dir())
    return str(next(found, path).absolute()) if path.is_absolute() else source


def _source_of(assignment: Assignment) -> str:
    """How to find it again. A bundled one goes by its name, so that the store outlives this installation."""
    bundled = assignment.folder.parent == BUNDLED
    return assignment.name if bundled else str(assignment.folder.parent / assignment.name)
