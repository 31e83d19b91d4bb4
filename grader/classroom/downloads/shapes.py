"""Where no platform has named the entries: tells a class from one student's files, and from a folder around either."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.downloads.layouts import is_submission, owner_named_by, platform_of, tidy
from grader.errors import CannotGrade
from grader.settings_file import plain_key
from grader.submission.files import is_litter, neighbours_used
from grader.submission.sources import holds_source

# Names that say what a folder or file is, and not whose.
_CLASS_NAMES = re.compile(r"(all_)?(class|downloads?|submissions|students|export|archive|hand_?ins)(_?\(\d+\))?")
_WORK_NAMES = re.compile(r"(hw|homework|assignment|task|lab|exercise|project|main)_?\d*")
_PROJECT_FOLDERS = {"src", "lib", "code", "test", "tests", "utils", "data", "notebooks", "scripts"}
_MAX_HEAD_BYTES = 100_000  # of a file, to see what it imports


@dataclass(frozen=True)
class Known:
    """What the course and the store know of names."""

    is_assignment: Callable[[str], bool]
    is_student: Callable[[str], bool]
    own_paths: frozenset[Path]  # the instructor's: the results, the assignments, the course file and its sheets


@dataclass(frozen=True)
class Shapes:
    assignment: str | None
    known: Known
    zipped: bool

    def folder_around_the_class(self, entries: list[Path], names: list[str]) -> Path | None:
        """People zip a class's folder as often as its contents. In a plain folder, though, a subfolder is a student."""
        folders = [path for path in entries if is_submission(path)]
        if len(folders) != 1 or not folders[0].is_dir() or platform_of(entries) != "folder":
            return None
        [only], inside = folders, visible(folders[0])
        if platform_of(inside) != "folder" or only.name.endswith("-submissions"):
            return only
        if self.known.is_student(only.name):
            return None
        if _CLASS_NAMES.fullmatch(plain_key(only.name)):
            return only
        return only if self.zipped and len(names) == 1 and self._holds_a_class(only, inside, names[0]) else None

    def sole_owner(self, entries: list[Path], names: list[str]) -> str | None:
        """If the entries are one student's files, the nearest of the `names` around them that can be a student's."""
        work = [path for path in entries if self._is_the_work(path) and (self.zipped or path.is_file())]
        if not work or platform_of(entries) != "folder" or len(students := self._students_among(entries)) > 1:
            return None
        if any(not holds_source(path.name) or self.known.is_student(owner_named_by(path)) for path in students):
            return None
        owners = [name for name in names if not (self._names_the_work(name) or _CLASS_NAMES.fullmatch(plain_key(name)))]
        if not owners and not students and len(work) == 1 and work[0].is_file():
            raise CannotGrade(
                f"{names[0]} holds one solution, and no name says whose. Put it into a folder named after the student."
            )
        return tidy(owners[-1]) if owners else None

    def files_of_nobody(self, entries: list[Path]) -> list[Path]:
        """Such as the template, lying beside the students' work."""
        files = [path for path in entries if path.is_file() and self._is_the_work(path)]
        return files if files and platform_of(entries) == "folder" and self._students_among(entries) else []

    def _holds_a_class(self, folder: Path, inside: list[Path], zip_name: str) -> bool:
        students = self._students_among(inside)
        if any(self.known.is_student(owner_named_by(path)) for path in students):
            return True
        files = [path for path in students if holds_source(path.name)]
        if self._names_the_work(folder.name):
            return len(students) > 1 or len(students) > len(files)
        if len(students) - len(files) > 1:
            return True
        if len(students) > 1 and folder.name == zip_name and not any(map(self._is_the_work, inside)):
            raise CannotGrade(
                f"{tidy(folder.name)} could be one student's files, or a class with a file for each student. Unpack "
                "it. Then give that folder if it is a class, or else a folder around it."
            )
        return False

    def _students_among(self, entries: list[Path]) -> list[Path]:
        """Those that hold code and could bear a student's name. What another file imports is a part of that."""
        imported: set[Path] = set()
        for path in entries[:50]:  # a longer list is a class in any case
            if path.is_file() and holds_source(path.name):
                with path.open("rb") as stream:
                    imported.update(neighbours_used(path, stream.read(_MAX_HEAD_BYTES)))
        return [
            path
            for path in entries
            if path not in imported and path.name.lower() not in _PROJECT_FOLDERS and not self._is_the_work(path)
            if _holds_code(path)
        ]

    def _is_the_work(self, path: Path) -> bool:
        return is_submission(path) and self._names_the_work(owner_named_by(path))

    def _names_the_work(self, name: str) -> bool:
        named = (
            (self.assignment is not None and bare_name(name) == bare_name(self.assignment))
            or _WORK_NAMES.fullmatch(plain_key(name))
            # In a plain folder, this is an instructor trying their own solution among others.
            or (self.zipped and plain_key(name) == "solution")
            or self.known.is_assignment(name)
        )
        return bool(named) and not self.known.is_student(name)


def visible(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if not is_litter(path.name)), key=lambda path: path.name)


def bare_name(assignment: str) -> str:
    return plain_key(Path(assignment).name.partition("@")[0])


def _holds_code(path: Path) -> bool:
    if path.is_symlink():
        return False
    return any(each.is_file() and is_submission(each) for each in (path.rglob("*") if path.is_dir() else [path]))
