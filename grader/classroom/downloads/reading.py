"""Finds who handed in what for which assignment, in a class's folder or archive."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.catalogue import SPEC_FILE, file_in
from grader.classroom.downloads.layouts import HandIn, Sender, survey, tidy
from grader.classroom.downloads.shapes import Known, Shapes, bare_name, visible
from grader.classroom.downloads.unpacking import unpack
from grader.classroom.store.database import has_store
from grader.errors import CannotGrade
from grader.submission.files import alone
from grader.submission.submission import Submission, read_files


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
    reader = _Reader(assignment, known, zipped=not path.is_dir())
    if path.is_dir():
        yield reader.read(path.resolve(), path.resolve().name)
    elif path.is_file() and path.suffix.lower() == ".zip":
        with tempfile.TemporaryDirectory(prefix="rlgrade-class-") as folder:
            reader.found.doubts, reader.found.damaged = unpack(path, Path(folder))
            yield reader.read(Path(folder), path.stem)
    elif path.exists():
        raise CannotGrade(f"{path} is neither a folder nor a zip. For one submission, use `rlgrade check`.")
    else:
        raise CannotGrade(f"There is no file or folder {path}.")


class _Reader:
    def __init__(self, assignment: str | None, known: Known, zipped: bool) -> None:
        self.found = Download()
        self._assignment = assignment
        self._known = known
        self._shapes = Shapes(assignment, known, zipped)

    def read(self, top: Path, name: str) -> Download:
        assignment, names = self._assignment, [name]
        entries = self._entries(top)
        while inner := self._shapes.folder_around_the_class(entries, names):
            top, entries = inner, self._entries(inner)
            names.append(inner.name)
        name, folders = names[-1], [path for path in entries if path.is_dir()]
        if folders and all(self._known.is_assignment(path.name) for path in folders):
            self._leave_out([path for path in entries if not path.is_dir()], "it is in no assignment's folder")
            for folder in folders:
                if assignment is None or bare_name(folder.name) == bare_name(assignment):
                    self._add_any(folder, self._entries(folder), [*names, folder.name], assignment or folder.name)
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
        if owner := self._shapes.sole_owner(entries, names):
            hand_ins = [HandIn(Sender(owner), alone(folder))]
            self.found.hand_ins[assignment or _named_assignment(hand_ins)] = hand_ins
            self.found.doubts.append(f"{owner}: taken for one student's work, and graded under this name.")
        else:
            strays = self._shapes.files_of_nobody(entries)
            self._leave_out(strays, "it names no student")
            self._add([path for path in entries if path not in strays], names[-1], assignment)

    def _leave_out(self, paths: list[Path], why: str) -> None:
        self.found.doubts += [f"{tidy(path.name)}: not graded, since {why}." for path in paths]

    def _add(self, entries: list[Path], name: str, assignment: str | None) -> None:
        # GitHub Classroom clones SLUG-LOGIN into SLUG-submissions.
        prefixes = [name.removesuffix("-submissions")] if name.endswith("-submissions") else []
        if assignment and all((path / ".git").exists() for path in entries):
            prefixes += [bare_name(assignment), bare_name(assignment).replace("_", "-")]
        found = survey(entries, prefixes)
        self.found.doubts += found.doubts
        if found.hand_ins:
            self.found.hand_ins[assignment or _named_assignment(found.hand_ins)] = found.hand_ins

    def _entries(self, folder: Path) -> list[Path]:
        entries = []
        for path in visible(folder):
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                self._leave_out([path], "it is a link or a device")
            elif path in self._known.own_paths:
                continue
            elif has_store(path) and (path / "grades.csv").exists():
                self._leave_out([path], "it holds results")
            elif path.is_dir() and all(file_in(path, name) for name in (SPEC_FILE, "checks*.py", "solution.*")):
                self._leave_out([path], "it is an assignment's own folder")
            else:
                entries.append(path)
        return entries


def _named_assignment(hand_ins: list[HandIn]) -> str:
    """The one bundled assignment that the class's files are named after."""
    names = {name for each in hand_ins for name in read_files(each.files, "").named_assignments()}
    if len(names) != 1:
        seen = f"suggest {' and '.join(sorted(names))}" if names else "match no bundled assignment"
        raise CannotGrade(f"The files' names {seen}. Say which assignment to grade with -a.")
    return names.pop()
