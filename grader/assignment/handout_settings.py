"""rlgrade.toml, which tells a bare `rlgrade check` in a handout what to check."""

from pathlib import Path

from msgspec import Struct

from grader.settings_file import converted, read_toml, tidied

HANDOUT_FILE = "rlgrade.toml"


class HandoutSettings(Struct, forbid_unknown_fields=True):
    assignment: str  # a folder relative to this file, or a bundled name


def handout_around(path: Path) -> Path | None:
    """The handout's folder, if `path` is in one."""
    place = path.resolve()
    return next((folder for folder in (place, *place.parents) if (folder / HANDOUT_FILE).is_file()), None)


def read_handout_settings(folder: Path) -> HandoutSettings:
    path = folder / HANDOUT_FILE
    return converted(tidied(read_toml(path), HandoutSettings, path), HandoutSettings, path)
