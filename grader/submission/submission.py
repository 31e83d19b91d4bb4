"""One submission: its files, and which of them to load."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from grader.assignment.catalogue import name_within
from grader.errors import CannotGrade
from grader.submission.files import Ambiguous, FileSet, Refused, alone, is_python
from grader.text import printable

_MAY_HOLD_CODE = ".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", "link.html"


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    chosen: str | None = None  # the file that the user pointed at
    refusal: str | None = None  # why the files were not taken
    unreadable: bool = False  # the work may be right all the same, so its result is withheld

    @property
    def python_files(self) -> list[str]:
        return [self.chosen] if self.chosen else [name for name in self.files if is_python(name)]

    def named_assignments(self) -> set[str]:
        """The bundled assignments that its files are named after."""
        return {name for file in self.python_files if (name := name_within(PurePosixPath(file).stem))}

    def entry_point(self, function: str, stem: str) -> tuple[str, int]:
        """The file and line that define `function`. Among several files, the one whose name is nearest to `stem`."""
        if self.refusal:
            raise (Ambiguous if self.unreadable else Refused)(self.refusal)
        sources = self.python_files
        if not sources:
            hiding = [
                name
                for name, content in self.files.items()
                if name.lower().endswith(_MAY_HOLD_CODE) or b"def %s(" % function.encode() in content
            ]
            if hiding:
                raise Ambiguous(f"The solution may be in {_some(hiding)}, but only .py files and zips are opened.")
            held = f"only {_some(list(self.files))}" if self.files else "no files"
            raise Refused(f"The submission has no Python (.py) file: it holds {held}.")
        definition = re.compile(rb"(?:^|\r|\xef\xbb\xbf)def[ \t]+%s[ \t]*\(" % function.encode(), re.MULTILINE)
        defining = {name: found.end() for name in sources if (found := definition.search(self.files[name]))}
        candidates = list(defining) or sources
        stems = {name: PurePosixPath(name).stem.lower() for name in candidates}
        exactly = [name for name in candidates if stems[name] == stem.lower()]
        loosely = [name for name in candidates if name_within(stems[name]) == stem]
        for names in (candidates, exactly, loosely):
            if len({self.files[name] for name in names}) == 1:  # copies of one file leave no doubt
                return names[0], max(len(self.files[names[0]][: defining.get(names[0], 0)].splitlines()), 1)
        if defining:
            raise Ambiguous(f"Several files define `{function}`: {_some(candidates)}. Keep one, or name it {stem}.py.")
        raise Refused(f"None of {_some(sources)} has a line that starts with `def {function}(`.")


def read_submission(path: Path, student: str, *, with_neighbours: bool = False) -> Submission:
    """Reads a file, folder or zip. One past the limits comes back with a `refusal`, so that it still gets a report."""
    if path.is_file() and is_python(path.name):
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


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
