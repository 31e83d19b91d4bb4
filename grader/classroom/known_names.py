"""What the course and the store know of the names in a download, which tells students from other folders."""

import functools
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from grader.assignment.layers import locate
from grader.classroom import batch
from grader.classroom.downloads.shapes import Known
from grader.classroom.people.person import Directory
from grader.classroom.people.roster import read_roster
from grader.classroom.rules.course import Course
from grader.classroom.store.store import Store
from grader.errors import CannotGrade


def what_is_known(assignment: str | None, course: Course | None, store: Store | None, paths: list[Path]) -> Known:
    """`paths` are further files and folders of the instructor's, which may lie beside the submissions."""
    references = [assignment, *(batch.current_sources(course, store).values() if store else [])]
    own = list(paths)
    if course and course.path:
        references += [task.source for task in course.tasks]
        own += [course.path, *(course.sheet(name) for name in structs.astuple(course.sheets) if name)]
    for reference in filter(None, references):
        with suppress(CannotGrade):  # the run says so, if it needs that assignment
            own.append(locate(reference)[0])

    @functools.cache
    def students() -> tuple[Directory, set[str]]:
        people = read_roster(course.sheet(course.sheets.roster)).people if course and course.sheets.roster else []
        return Directory(people), {each.sender.student for each in store.attempts()} if store else set()

    def is_student(name: str) -> bool:
        roster, senders = students()
        return name in senders or bool(roster.with_id(name) or roster.with_name(name))

    return Known(lambda name: batch.is_assignment(name, course), is_student, frozenset(path.resolve() for path in own))
