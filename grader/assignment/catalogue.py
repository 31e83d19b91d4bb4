"""The bundled assignments, and how a name picks one."""

import fnmatch
import functools
from pathlib import Path

import grader

_PACKAGE = Path(grader.__file__).resolve().parent
# A wheel carries the assignments inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "assignments"
SPEC_FILE = "assignment.toml"


@functools.cache
def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{SPEC_FILE}"))


def names_bundled(text: str) -> bool:
    """Whether `text` is a bundled assignment's name, with or without an edition."""
    return text.lower().partition("@")[0] in bundled_names()


def name_within(file_stem: str) -> str | None:
    """The bundled assignment that a file is named after, such as `Monte-Carlo (1)`. The longest match wins."""
    stem = file_stem.lower().replace("-", "_").replace(" ", "_")
    return max((name for name in bundled_names() if name in stem), key=len, default=None)


def files_in(folder: Path, pattern: str) -> list[Path]:
    """The entries that match a lower-case pattern, whatever their own letter case."""
    return sorted(path for path in folder.glob("*") if fnmatch.fnmatchcase(path.name.lower(), pattern))


def file_in(folder: Path, name: str) -> Path | None:
    return next(iter(files_in(folder, name)), None)
