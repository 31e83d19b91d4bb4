"""Finds who handed in what, in a class's folder or archive."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.catalogue import names_bundled
from grader.errors import CannotGrade
from grader.intake.files import Refused, is_archive, is_litter, is_python, member_path, open_archive
from grader.intake.submission import read_submission

MAX_CLASS_FILES = 200_000
MAX_CLASS_GIGABYTES = 4


@dataclass(frozen=True)
class HandIn:
    student: str
    path: Path
    assignment: str  # a name or folder, as `find_assignment` takes it


@dataclass(frozen=True)
class Classroom:
    hand_ins: list[HandIn]
    passed_over: list[str]  # links and stray files, for the instructor to look at


@contextmanager
def open_classroom(path: Path, assignment: str | None, output: Path) -> Iterator[Classroom]:
    """The class in a folder or zip. `output` is left out, in case results are kept beside the submissions."""
    if path.is_dir():
        yield _survey(path, path.resolve().name, assignment, output)
    elif path.is_file() and is_archive(path.name):
        with tempfile.TemporaryDirectory(prefix="rlgrade-class-") as folder:
            top, passed_over = _unpack(path, Path(folder))
            found = _survey(top, top.name if top != Path(folder) else path.stem, assignment, output)
            yield Classroom(found.hand_ins, passed_over + found.passed_over)
    elif path.exists():
        raise CannotGrade(f"{path} is neither a folder nor a zip. For one submission, use `rlgrade check`.")
    else:
        raise CannotGrade(f"There is no file or folder {path}.")


def _survey(top: Path, top_name: str, assignment: str | None, output: Path) -> Classroom:
    passed_over: list[str] = []

    def entries(folder: Path) -> list[Path]:
        listed = [path for path in sorted(folder.iterdir()) if not is_litter(path.name)]
        listed = [path for path in listed if path.resolve() != output.resolve()]
        passed_over.extend(str(path.relative_to(top)) for path in listed if not _is_submission(path))
        return [path for path in listed if _is_submission(path)]

    paths = entries(top)
    if assignment is None and paths and all(path.is_dir() and names_bundled(path.name) for path in paths):
        groups = {path.name: entries(path) for path in paths}
    elif paths:
        groups = {assignment or (top_name if names_bundled(top_name) else _named_assignment(paths)): paths}
    else:
        groups = {}
    hand_ins = [hand_in for name, members in groups.items() for hand_in in _hand_ins(members, name)]
    if not hand_ins:
        raise CannotGrade(f"{top_name} holds no submissions. Give each student a subfolder, a .py file or a .zip.")
    return Classroom(hand_ins, passed_over)


def _is_submission(path: Path) -> bool:
    return not path.is_symlink() and (
        path.is_dir() or path.is_file() and (is_python(path.name) or is_archive(path.name))
    )


def _hand_ins(paths: list[Path], assignment: str) -> list[HandIn]:
    names = [path.name if path.is_dir() else path.stem for path in paths]
    uses = Counter(names)
    # `ada/` and `ada.zip` both get a result, under their full names, and the instructor chooses.
    return [
        HandIn(name if uses[name] == 1 else path.name, path, assignment)
        for name, path in zip(names, paths, strict=True)
    ]


def _named_assignment(paths: list[Path]) -> str:
    """The one assignment that the class's files are named after."""
    names = {name for path in paths for name in read_submission(path, path.name).named_assignments()}
    if len(names) != 1:
        seen = f"suggest {' and '.join(sorted(names))}" if names else "match no bundled assignment"
        raise CannotGrade(f"The files' names {seen}. Say which assignment to grade with -a.")
    return names.pop()


def _unpack(source: Path, folder: Path) -> tuple[Path, list[str]]:
    """Unpacks a class's zip. Returns the folder that holds the students, and the members that were refused."""
    refused = []
    try:
        with open_archive(source, str(source)) as archive:
            members = archive.infolist()
            # zipfile stops at a member's stated size, so the stated sizes bound what is written.
            if len(members) > MAX_CLASS_FILES or sum(one.file_size for one in members) > MAX_CLASS_GIGABYTES << 30:
                raise Refused(f"{source} unpacks to more than {MAX_CLASS_FILES:,} files or {MAX_CLASS_GIGABYTES} GB.")
            for member in members:
                try:
                    path = member_path(member)
                except Refused:
                    refused.append(member.filename)
                    continue
                if path:
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as packed, (folder / path).open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
    except Refused as refusal:
        raise CannotGrade(str(refusal)) from refusal
    return _inside_enclosing_folder(folder), refused


def _inside_enclosing_folder(folder: Path) -> Path:
    """People zip the folder as often as its contents. A lone folder without code of its own is not a student."""
    match list(folder.iterdir()):
        case [only] if only.is_dir() and (names_bundled(only.name) or any(map(Path.is_dir, only.iterdir()))):
            return only
        case [only] if only.is_dir() and not any(is_python(path.name) for path in only.iterdir()):
            return only
    return folder
