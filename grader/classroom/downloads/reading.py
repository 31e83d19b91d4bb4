"""Finds who handed in what for which assignment, in a class's folder or archive."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.downloads.layouts import HandIn, platform_of, survey, tidy
from grader.classroom.downloads.unpacking import unpack
from grader.errors import CannotGrade
from grader.settings_file import plain_key
from grader.submission.files import is_archive, is_litter, is_python
from grader.submission.submission import Submission, read_files


@dataclass
class Classroom:
    hand_ins: dict[str, list[HandIn]] = field(default_factory=dict)  # by the assignment's name or folder
    doubts: list[str] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # files that the zip did not give up, and their folders

    def submission(self, hand_in: HandIn) -> Submission:
        damage = next(filter(None, map(self.damaged.get, hand_in.files.values())), None)
        return Submission("", refusal=damage, unreadable=True) if damage else read_files(hand_in.files, "")


@contextmanager
def open_classroom(
    path: Path, assignment: str | None, is_assignment: Callable[[str], bool], output: Path
) -> Iterator[Classroom]:
    """The class in a folder or zip. `output` is left out, in case results are kept beside the submissions."""
    reader = _Reader(is_assignment, output.resolve())
    if path.is_dir():
        yield reader.read(path.resolve(), path.resolve().name, assignment, zipped=False)
    elif path.is_file() and is_archive(path.name):
        with tempfile.TemporaryDirectory(prefix="rlgrade-class-") as folder:
            reader.found.doubts, reader.found.damaged = unpack(path, Path(folder))
            yield reader.read(Path(folder), path.stem, assignment, zipped=True)
    elif path.exists():
        raise CannotGrade(f"{path} is neither a folder nor a zip. For one submission, use `rlgrade check`.")
    else:
        raise CannotGrade(f"There is no file or folder {path}.")


class _Reader:
    def __init__(self, is_assignment: Callable[[str], bool], output: Path) -> None:
        self.found = Classroom()
        self._is_assignment = is_assignment
        self._output = output

    def read(self, top: Path, name: str, assignment: str | None, zipped: bool) -> Classroom:
        entries = self._entries(top)
        while len(entries) == 1 and self._encloses_the_class(entries[0], name, zipped):
            name, entries, zipped = entries[0].name, self._entries(entries[0]), False
        folders = [path for path in entries if path.is_dir()]
        if folders and all(self._is_assignment(path.name) for path in folders):
            strays = [path for path in entries if not path.is_dir()]
            self.found.doubts += [
                f"{tidy(path.name)}: not graded, since it is in no assignment's folder." for path in strays
            ]
            for folder in folders:
                if assignment is None or _bare(folder.name) == _bare(assignment):
                    self._add(self._entries(folder), folder.name, assignment or folder.name)
        else:
            self._add(entries, name, assignment or (name if self._is_assignment(name) else None))
        if not self.found.hand_ins:
            which = f" for {assignment}" if assignment and folders else ""
            raise CannotGrade(
                f"{name} holds no submissions{which}. Give each student a subfolder, a .py file or a .zip."
            )
        return self.found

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
            elif path != self._output:
                entries.append(path)
        return entries

    def _encloses_the_class(self, only: Path, outer_name: str, zipped: bool) -> bool:
        """People zip the folder as often as its contents. In a plain folder, though, a subfolder is a student."""
        if not only.is_dir() or platform_of([only]) != "folder":
            return False
        inside = _visible(only)
        if platform_of(inside) != "folder" or only.name.endswith("-submissions"):
            return True
        has_code = any(is_python(path.name) for path in inside)
        return zipped and (only.name == outer_name or not has_code or sum(map(Path.is_dir, inside)) > 1)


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
