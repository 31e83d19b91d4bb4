"""One submission: its files, and which of them to load."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grader.assignment.catalogue import name_within
from grader.errors import CannotGrade
from grader.intake.files import FileSet, Refused, is_python


class Ambiguous(Refused):
    """The work may well be right, so a person has to say which file counts."""


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    chosen: str | None = None  # the file that the user pointed at
    refusal: str | None = None  # why the files were not taken

    @property
    def python_files(self) -> list[str]:
        return [self.chosen] if self.chosen else [name for name in self.files if is_python(name)]

    def named_assignments(self) -> set[str]:
        """The bundled assignments that its files are named after."""
        return {name for file in self.python_files if (name := name_within(PurePosixPath(file).stem))}

    def entry_point(self, function: str, stem: str) -> tuple[str, int]:
        """The file and line that define `function`. Among several files, the one whose name is nearest to `stem`."""
        if self.refusal:
            raise Refused(self.refusal)
        sources = self.python_files
        if not sources:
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
    found = FileSet()
    chosen = path.name if is_python(path.name) and path.is_file() else None
    try:
        if path.is_dir():
            found.add_folder(path, PurePosixPath())
        elif not path.is_file():
            raise CannotGrade(f"There is no file or folder {path}.")
        elif chosen and with_neighbours:
            found.add_with_neighbours(path)
        else:
            found.add_file(path, PurePosixPath(path.name))
        _refuse_clashes(found.files)
    except Refused as refusal:
        return Submission(student, chosen=chosen, refusal=str(refusal))
    except OSError as error:
        raise CannotGrade(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    return Submission(student, found.files, chosen)


def _refuse_clashes(files: dict[str, bytes]) -> None:
    for name in files:
        for folder in PurePosixPath(name).parents:
            if str(folder) in files:
                raise Refused(f"The submission holds both a file and a folder named {folder}.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
