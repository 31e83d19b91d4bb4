"""One submission: its files, as they were handed in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.assignment.catalogue import name_within
from grader.errors import CannotGrade
from grader.submission.files import Ambiguous, FileSet, Refused, alone
from grader.submission.sources import holds_source
from grader.text import printable


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    chosen: str | None = None  # the file that the user pointed at
    refusal: str | None = None  # why the files were not taken
    unreadable: bool = False  # the work may be right all the same, so its result is withheld

    @property
    def python_files(self) -> list[str]:
        return [self.chosen] if self.chosen else [name for name in self.files if holds_source(name)]

    def named_assignments(self) -> set[str]:
        """The bundled assignments that its files are named after."""
        return {name for file in self.python_files if (name := name_within(PurePosixPath(file).stem))}


def read_submission(path: Path, student: str, *, with_neighbours: bool = False) -> Submission:
    """Reads a file, folder or zip. One past the limits comes back with a `refusal`, so that it still gets a report."""
    if path.is_file() and holds_source(path.name):
        submission = (
            _read(student, lambda found: found.add_with_neighbours(path))
            if with_neighbours
            else read_files(alone(path), student)
        )
        return replace(submission, chosen=path.name)
    if not path.is_file() and not path.is_dir():
        raise CannotGrade(f"There is no file or folder {path}.")
    return read_files(alone(path), student)


def read_files(paths: Mapping[str, Path], student: str) -> Submission:
    """Reads files and folders, each under the name that it is to have in the submission."""

    def add_all(found: FileSet) -> None:
        for name, path in paths.items():
            (found.add_folder if path.is_dir() else found.add_file)(path, PurePosixPath(name))

    return _read(student, add_all)


def _read(student: str, fill: Callable[[FileSet], None]) -> Submission:
    found = FileSet()
    try:
        fill(found)
        _refuse_clashes(found.files)
    except Refused as refusal:
        return Submission(student, refusal=printable(str(refusal)), unreadable=isinstance(refusal, Ambiguous))
    except OSError as error:
        return Submission(
            student, refusal=printable(f"Cannot read {error.filename}: {error.strerror}."), unreadable=True
        )
    return Submission(student, found.files)


def _refuse_clashes(files: dict[str, bytes]) -> None:
    for name in files:
        for folder in PurePosixPath(name).parents:
            if str(folder) in files:
                raise Refused(f"The submission holds both a file and a folder named {folder}.")
