"""Gathers what one run is to grade: the download's attempts, joined with those that the store already has."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from grader.assignment.catalogue import BUNDLED, names_bundled
from grader.assignment.loading import Assignment, find_assignment
from grader.classroom.downloads.reading import Classroom
from grader.classroom.rules.course import Course
from grader.classroom.store.attempts import Attempt, merged
from grader.classroom.store.store import Store
from grader.errors import CannotGrade


@dataclass(frozen=True)
class Batch:
    assignments: dict[str, Assignment]
    known: list[Attempt]  # the store's, as they were
    attempts: list[Attempt]  # all, with those that arrived

    @property
    def due(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.assignment in self.assignments]

    def without(self, withdrawn: list[Attempt]) -> "Batch":
        return replace(self, attempts=[each for each in self.attempts if each not in withdrawn])

    def with_results(self, graded: list[Attempt]) -> "Batch":
        new = {attempt.key: attempt for attempt in graded}
        return replace(self, attempts=[new.get(each.key, each) for each in self.attempts])

    def record_in(self, store: Store) -> None:
        kept = {attempt.key for attempt in self.attempts}
        gone = [structs.replace(each, withdrawn=True) for each in self.known if each.key not in kept]
        store.record({name: _source_of(each) for name, each in self.assignments.items()}, self.known, self.due + gone)


def is_assignment(name: str, course: Course | None) -> bool:
    return names_bundled(name) or bool(course and course.find_task(name))


def resolve(reference: str, course: Course | None) -> Assignment:
    """In a course, a name means that course's assignment, with its edition."""
    if course is None:
        return find_assignment(reference)
    task = course.find_task(reference) or course.task(find_assignment(reference).name)
    if task.source is None:
        raise CannotGrade(f"{course.path} says that {task.key} is graded by hand.")
    return find_assignment(task.source)


def from_download(classroom: Classroom, assignments: Mapping[str, Assignment], store: Store) -> tuple[Batch, list[str]]:
    """`assignments` has the same keys as the classroom's hand-ins. Also names the earlier senders that it lacks."""
    arrived = [
        Attempt(assignments[reference].name, hand_in.sender, store.keep_files(classroom.submission(hand_in)))
        for reference, hand_ins in classroom.hand_ins.items()
        for hand_in in hand_ins
    ]
    known = store.attempts()
    by_name = {assignment.name: assignment for assignment in assignments.values()}
    present = {attempt.owner for attempt in arrived}
    absent = [each for each in known if each.latest and each.assignment in by_name and each.owner not in present]
    return Batch(by_name, known, merged(known, arrived)), [f"{one.sender.label}, {one.assignment}" for one in absent]


def from_store(reference: str | None, course: Course | None, store: Store) -> Batch:
    sources, known = {name: _followed(source) for name, source in store.sources().items()}, store.attempts()
    if course:
        sources = {task.name: task.source for task in course.tasks if task.source and task.name in sources}
    if reference:
        assignment = find_assignment(sources[reference]) if reference in sources else resolve(reference, course)
        sources = {assignment.name: _source_of(assignment)} if assignment.name in sources else {}
    if not sources:
        raise CannotGrade(
            f"Nothing has been graded yet{f' for {reference}' if reference else ''}. Give the download's PATH."
        )
    assignments = {name: find_assignment(source) for name, source in sources.items()}
    return Batch(assignments, known, known)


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
