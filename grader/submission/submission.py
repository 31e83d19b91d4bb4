"""One submission: its files, as they were handed in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.assignment.catalogue import name_within
from grader.errors import CannotGrade
from grader.submission.files import MAX_FOLDER_DEPTH, MAX_MEGABYTES, Ambiguous, FileSet, Refused, alone, is_litter
from grader.submission.neighbours import files_used_by
from grader.submission.sources import holds_source
from grader.text import printable

_MAX_EMPTY_FOLDERS = 20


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


def read_submission(
    path: Path, student: str, *, with_neighbours: bool = False, megabytes: int = MAX_MEGABYTES
) -> Submission:
    """Reads a file, folder or zip. One past the limits comes back with a `refusal`, so that it still gets a report."""
    if path.is_file() and holds_source(path.name):
        try:
            paths = files_used_by(path) if with_neighbours else alone(path)
        except OSError as error:
            return _unreadable(student, error)
        return replace(read_files(paths, student, megabytes=megabytes), chosen=next(iter(paths)))
    if not path.is_file() and not path.is_dir():
        raise CannotGrade(f"There is no file or folder {path}.")
    return read_files(alone(path), student, megabytes=megabytes)


def read_files(paths: Mapping[str, Path], student: str, *, megabytes: int = MAX_MEGABYTES) -> Submission:
    """Reads files and folders, each under the name that it is to have in the submission."""
    found = FileSet(megabytes)
    try:
        for name, path in paths.items():
            (found.add_folder if path.is_dir() else found.add_file)(path, PurePosixPath(name))
        found.unpack_archives()
        files = found.files | _placeholders(found)
        _refuse_clashes(files)
    except Refused as refusal:
        return Submission(student, refusal=printable(str(refusal)), unreadable=isinstance(refusal, Ambiguous))
    except OSError as error:
        return _unreadable(student, error)
    return Submission(student, files)


def _unreadable(student: str, error: OSError) -> Submission:
    return Submission(student, refusal=printable(f"Cannot read {error.filename}: {error.strerror}."), unreadable=True)


def _placeholders(found: FileSet) -> dict[str, bytes]:
    """An empty file in each empty folder, since code may expect to write there. Only files are kept of a submission."""
    if not any(map(holds_source, found.files)):
        return {}
    taken = {folder for name in found.files for folder in (PurePosixPath(name), *PurePosixPath(name).parents)}
    empty = (path for path in found.empty_folders if path not in taken and not any(map(is_litter, path.parts)))
    plain = (path for path in empty if len(path.parts) < MAX_FOLDER_DEPTH and str(path).isprintable())
    return {f"{path}/.keep": b"" for path in list(plain)[:_MAX_EMPTY_FOLDERS] if len(str(path)) < 200}


def _refuse_clashes(files: dict[str, bytes]) -> None:
    for name in files:
        for folder in PurePosixPath(name).parents:
            if str(folder) in files:
                raise Refused(f"The submission holds both a file and a folder named {folder}.")
