"""rlgrade.toml, which tells a bare `rlgrade check` in a handout what to check."""

from pathlib import Path

from msgspec import Struct

from grader.assignment.layers import locate
from grader.errors import CannotGrade
from grader.settings_file import converted, plain_key, read_toml, tidied

HANDOUT_FILE = "rlgrade.toml"
TESTS_FOLDER = ".rlgrade"  # hidden, so it is not taken for the student's work


class HandoutSettings(Struct, forbid_unknown_fields=True):
    assignment: str  # a folder relative to this file, or a bundled name


def handout_around(path: Path) -> Path | None:
    """The handout's folder, if `path` is in one."""
    place = path.resolve()
    return next((folder for folder in (place, *place.parents) if (folder / HANDOUT_FILE).is_file()), None)


def locate_tests(handout: Path) -> tuple[Path, str | None]:
    """As `locate` gives them."""
    reference = _read(handout).assignment
    if reference.startswith(f"{TESTS_FOLDER}/") and not (handout / TESTS_FOLDER).is_dir():
        raise CannotGrade(
            f"The tests are missing: {handout} has no folder {TESTS_FOLDER}. That folder is hidden, so it is easily "
            "left behind in a copy. Copy it here from the handout that you were given."
        )
    return locate(reference, handout)


def is_handout_of(name: str, handout: Path) -> bool:
    own = Path(_read(handout).assignment).name
    return plain_key(name) in (plain_key(own), plain_key(own.partition("@")[0]))


def _read(folder: Path) -> HandoutSettings:
    path = folder / HANDOUT_FILE
    return converted(tidied(read_toml(path), HandoutSettings, path), HandoutSettings, path)
