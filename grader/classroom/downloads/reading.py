"""Finds who handed in what for which assignment, in a class's folder or archive."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.catalogue import SPEC_FILE, file_in
from grader.classroom.downloads.layouts import HandIn, Sender, is_submission, owner_named_by, platform_of, survey, tidy
from grader.classroom.downloads.unpacking import unpack
from grader.classroom.store.database import has_store
from grader.errors import CannotGrade
from grader.settings_file import plain_key
from grader.submission.files import alone, is_litter, neighbours_used
from grader.submission.sources import holds_source
from grader.submission.submission import Submission, read_files

# Names that tell what a folder or file is, and so cannot be a student's.
_CLASS_NAMES = re.compile(r"(all_)?(class|download|submission|student|export|archive|hand_?in)(e?s)?(_?\(?\d+\)?)?")
_WORK_NAMES = re.compile(r"(hw|homework|assignment|task|lab|ex|exercise|project|solution|main|template)_?\d*")
_PROJECT_FOLDERS = {"src", "lib", "code", "test", "tests", "utils", "data", "notebooks", "scripts"}


@dataclass(frozen=True)
class Known:
    """What the course and the store know, which tells a student's folder from others."""

    is_assignment: Callable[[str], bool]
    is_student: Callable[[str], bool]
    own_paths: frozenset[Path]  # the instructor's: the results, the assignments, the course file and its sheets


@dataclass
class Download:
    hand_ins: dict[str, list[HandIn]] = field(default_factory=dict)  # by the assignment's name or folder
    doubts: list[str] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # files that the zip did not give up, and their folders

    def submission(self, hand_in: HandIn, megabytes: int) -> Submission:
        damage = next(filter(None, map(self.damaged.get, hand_in.files.values())), None)
        if damage:
            return Submission("", refusal=damage, unreadable=True)
        return read_files(hand_in.files, "", megabytes=megabytes)


@contextmanager
def open_download(path: Path, assignment: str | None, known: Known) -> Iterator[Download]:
    """The class in a folder or zip."""
    reader = _Reader(assignment, known)
    if path.is_dir():
        yield reader.read(path.resolve(), path.resolve().name, zipped=False)
    elif path.is_file() and path.suffix.lower() == ".zip":
        with tempfile.TemporaryDirectory(prefix="rlgrade-class-") as folder:
            reader.found.doubts, reader.found.damaged = unpack(path, Path(folder))
            yield reader.read(Path(folder), path.stem, zipped=True)
    elif path.exists():
        raise CannotGrade(f"{path} is neither a folder nor a zip. For one submission, use `rlgrade check`.")
    else:
        raise CannotGrade(f"There is no file or folder {path}.")


class _Reader:
    def __init__(self, assignment: str | None, known: Known) -> None:
        self.found = Download()
        self._assignment = assignment
        self._known = known

    def read(self, top: Path, name: str, zipped: bool) -> Download:
        assignment, names = self._assignment, [name]
        entries = self._entries(top)
        while len(only := list(filter(is_submission, entries))) == 1 and self._encloses(only[0], entries, name, zipped):
            top, name, zipped = only[0], only[0].name, False
            entries = self._entries(top)
            names.append(name)
        folders = [path for path in entries if path.is_dir()]
        if folders and all(self._known.is_assignment(path.name) for path in folders):
            strays = [path for path in entries if not path.is_dir()]
            self.found.doubts += [
                f"{tidy(path.name)}: not graded, since it is in no assignment's folder." for path in strays
            ]
            for folder in folders:
                if assignment is None or _bare(folder.name) == _bare(assignment):
                    inside = self._entries(folder)
                    self._add_any(folder, inside, [*names, folder.name], assignment or folder.name)
        else:
            self._add_any(top, entries, names, assignment or (name if self._known.is_assignment(name) else None))
        if not self.found.hand_ins:
            which = f" for {assignment}" if assignment and folders else ""
            raise CannotGrade(
                f"{name} holds no submissions{which}. Give each student a subfolder, a .py file or a .zip."
            )
        return self.found

    def _add_any(self, folder: Path, entries: list[Path], names: list[str], assignment: str | None) -> None:
        """The entries are a class, or else one student's files. `names` are those of the folders around them."""
        if not self._is_one_submission(entries):
            solutions = [path for path in entries if self._is_named_for_the_work(path) and not path.is_dir()]
            strays = solutions if platform_of(entries) == "folder" and len(solutions) < len(entries) else []
            self.found.doubts += [f"{tidy(path.name)}: not graded, since it names no student." for path in strays]
            self._add([path for path in entries if path not in strays], names[-1], assignment)
        elif owner := next((tidy(name) for name in reversed(names) if not self._names_no_student(name)), None):
            hand_ins = [HandIn(Sender(owner), alone(folder))]
            self.found.hand_ins[assignment or _named_assignment(hand_ins)] = hand_ins
        else:
            raise CannotGrade(
                f"{names[0]} holds one solution, and no name says whose. Put it into a folder named after the student."
            )

    def _add(self, entries: list[Path], name: str, assignment: str | None) -> None:
        # GitHub Classroom clones SLUG-LOGIN into SLUG-submissions.
        prefixes = [name.removesuffix("-submissions")] if name.endswith("-submissions") else []
        if assignment and all((path / ".git").exists() for path in entries):
            prefixes += [_bare(assignment), _bare(assignment).replace("_", "-")]
        found = survey(entries, prefixes)
        self.found.doubts += found.doubts
        if found.hand_ins:
            self.found.hand_ins[assignment or _named_assignment(found.hand_ins)] = found.hand_ins

    def _entries(self, folder: Path) -> list[Path]:
        entries = []
        for path in _visible(folder):
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                self.found.doubts.append(f"{tidy(path.name)}: not graded, since it is a link or a device.")
            elif path in self._known.own_paths or has_store(path) and (path / "grades.csv").exists():
                continue
            elif path.is_dir() and all(file_in(path, name) for name in (SPEC_FILE, "checks*.py", "solution.*")):
                self.found.doubts.append(f"{tidy(path.name)}: not graded, since it is an assignment's own folder.")
            else:
                entries.append(path)
        return entries

    def _encloses(self, only: Path, entries: list[Path], outer_name: str, zipped: bool) -> bool:
        """People zip a class's folder as often as its contents. In a plain folder, though, a subfolder is a student."""
        if not only.is_dir() or platform_of(entries) != "folder" or self._known.is_student(only.name):
            return False
        inside = _visible(only)
        if platform_of(inside) != "folder" or only.name.endswith("-submissions") or self._names_no_student(only.name):
            return not self._known.is_assignment(only.name) or zipped
        if not zipped:
            return False
        candidates = [path for path in inside if self._may_be_a_student(path)]
        if any(self._known.is_student(owner_named_by(path)) for path in candidates):
            return True
        if self._is_one_submission(inside) or len(candidates) < 2:
            return False
        if sum(not holds_source(path.name) for path in candidates) > 1:
            return True
        if only.name == outer_name:
            raise CannotGrade(
                f"{tidy(only.name)} could be one student's files, or a class with a file for each student. Unpack it. "
                "Then give that folder if it is a class, or else a folder around it."
            )
        return False

    def _is_one_submission(self, entries: list[Path]) -> bool:
        """Something is named for the work, as `main.py` or `hw1/` is, and nothing looks like a student's own."""
        if platform_of(entries) != "folder" or not any(map(self._is_named_for_the_work, entries)):
            return False
        others = [path for path in entries if self._may_be_a_student(path)]
        if any(self._known.is_student(owner_named_by(path)) or not holds_source(path.name) for path in others):
            return False
        # Beside the instructor's solution.py, ada.py and ben.py are students. Helpers of it are imported.
        sources = [path for path in entries if path.is_file() and holds_source(path.name)]
        used = {each for path in sources for each in neighbours_used(path, path.read_bytes())} if others else set()
        return sum(path not in used for path in others) < 2

    def _may_be_a_student(self, path: Path) -> bool:
        if not is_submission(path) or self._is_named_for_the_work(path) or path.name.lower() in _PROJECT_FOLDERS:
            return False
        return not path.is_dir() or any(each.is_file() and is_submission(each) for each in path.rglob("*"))

    def _is_named_for_the_work(self, path: Path) -> bool:
        return is_submission(path) and self._names_the_work(owner_named_by(path))

    def _names_the_work(self, name: str) -> bool:
        own = self._assignment is not None and _bare(name) == _bare(self._assignment)
        named = own or self._known.is_assignment(name) or bool(_WORK_NAMES.fullmatch(plain_key(name)))
        return named and not self._known.is_student(name)

    def _names_no_student(self, name: str) -> bool:
        return self._names_the_work(name) or bool(_CLASS_NAMES.fullmatch(plain_key(name)))


def _visible(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if not is_litter(path.name)), key=lambda path: path.name)


def _bare(assignment: str) -> str:
    return plain_key(Path(assignment).name.partition("@")[0])


def _named_assignment(hand_ins: list[HandIn]) -> str:
    """The one bundled assignment that the class's files are named after."""
    names = {name for each in hand_ins for name in read_files(each.files, "").named_assignments()}
    if len(names) != 1:
        seen = f"suggest {' and '.join(sorted(names))}" if names else "match no bundled assignment"
        raise CannotGrade(f"The files' names {seen}. Say which assignment to grade with -a.")
    return names.pop()
