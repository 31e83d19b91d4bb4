"""Keeps a class graded as it was before: under the same course file, with the same secret and today's tests."""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from grader.assignment.loading import find_assignment
from grader.classroom.attention import Kind, Notice
from grader.classroom.rules.course import COURSE_FILE, Course, read_course
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.basis import basis_of, secret_fingerprint
from grader.classroom.store.memory import CoursePlace, Memory
from grader.errors import CannotGrade
from grader.seeds import SECRET_VARIABLE, secret_file


def find_course(given: Path | None, out: Path, memory: Memory, switch: bool = False) -> Course | None:
    """The file that was given, or the one in the current folder, or the one that these results were graded with."""
    offered = given or (COURSE_FILE if COURSE_FILE.is_file() else None)
    remembered = memory.course
    if remembered is None or (switch and offered):
        if not offered and memory.from_format_1 and _shows_a_course(out):
            raise CannotGrade(f"{out} was graded with a course file. Name it with --course; it is then remembered.")
        return read_course(offered) if offered else None
    places = [Path(os.path.normpath(out.resolve() / remembered.relative)), Path(remembered.absolute)]
    present = [place for place in places if place.is_file()]
    if not offered:
        if not present:
            raise CannotGrade(f"{out} was graded with {remembered.absolute}, which is gone. Name it with --course.")
        # Results that were moved alone may have come to lie beside another course's file.
        return read_course(next((place for place in present if _digest(place) == remembered.digest), present[0]))
    course = read_course(offered)
    has_moved = not present and (given or _digest(offered) == remembered.digest)
    if not has_moved and not any(map(offered.samefile, present)):
        raise CannotGrade(
            f"{out} was graded with {present[0] if present else remembered.absolute}, not with {offered.absolute()}. "
            "Give --course with the right file, or another --out. To change the course for good, add --switch-course."
        )
    return course


def place_of(course: Course | None, out: Path) -> CoursePlace | None:
    if course is None or course.path is None:
        return None
    path = course.path.parent.resolve() / course.path.name
    return CoursePlace(os.path.relpath(path, out.resolve()), str(path), _digest(path))


def is_another_secret(secret: str, memory: Memory) -> bool:
    return memory.secret not in ("", secret_fingerprint(secret))


def wrong_secret(out: Path) -> CannotGrade:
    return CannotGrade(
        f"{out} was graded with another secret, so the hidden tests would differ. Set {SECRET_VARIABLE} to that one, "
        f"or restore {secret_file()}. If it is lost, `rlgrade grade --new-secret` grades everything again with this "
        "one, and lists whose points move."
    )


def out_of_date(
    sources: Mapping[str, str], graded_with: Mapping[str, str], attempts: Sequence[Attempt], fresh: Collection[str]
) -> Iterator[Notice]:
    """Of the assignments that this run has not graded, those that have changed since they were, or may have."""
    for name in (name for name in sources if name not in fresh):
        old, new = Path(graded_with[name]).name, Path(sources[name]).name
        if old != new:
            yield Notice(Kind.OUT_OF_DATE, f"its source changed from {old} to {new}", assignment=name)
            continue
        try:
            now = basis_of(find_assignment(sources[name]), secret="", confined=True)
        except CannotGrade as error:
            yield Notice(Kind.MAYBE_OUT_OF_DATE, f"the assignment cannot be loaded. {error}", assignment=name)
            continue
        bases = {each.grading.basis for each in attempts if each.assignment == name and each.grading}
        changed = [basis for basis in bases if (basis.tests, basis.scoring) != (now.tests, now.scoring)]
        # Another version may digest the same tests differently.
        comparable = [basis for basis in changed if basis.grader == now.grader]
        if any(basis.tests != now.tests for basis in comparable):
            yield Notice(Kind.OUT_OF_DATE, "the tests changed since it was graded", assignment=name)
        elif comparable:
            yield Notice(Kind.OUT_OF_DATE, "the points or weights changed since it was graded", assignment=name)
        elif any(basis.authored not in ("", now.authored) for basis in changed):
            yield Notice(Kind.OUT_OF_DATE, "its files changed since it was graded", assignment=name)
        elif changed:
            yield Notice(Kind.MAYBE_OUT_OF_DATE, "another version of rlgrade graded it", assignment=name)


def _shows_a_course(out: Path) -> bool:
    """Format 1 did not record its course, but the files beside it bear traces of one."""
    results, grades = out / "results.json", out / "grades.csv"
    return (
        (out / "gradebook.csv").exists()
        or (results.exists() and b'"courseNote": "' in results.read_bytes())
        or (grades.exists() and b",missing," in grades.read_bytes())
    )


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
