"""The modules that an assignment offers to students' imports: `modules` and `stand_ins` in assignment.toml."""

import runpy
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from grader.assignment.catalogue import BUNDLED, SPEC_FILE
from grader.assignment.packages import import_names
from grader.assignment.shared import shared_folder, shared_folders_around
from grader.assignment.spec import Spec
from grader.errors import CannotGrade
from grader.settings_file import converted, plain_key
from grader.text import suggestion

STAND_INS = "stand_ins"  # the subfolder that holds the modules under the names that students import
_SETTINGS_FILE = "settings.py"
_NEVER_OFFERED = ("solution.py", "solution.ipynb", "checks.py", "accepted", "wrong", SPEC_FILE)


class Offered(Struct, frozen=True):
    """Files are keyed by their path from a folder on Python's import path."""

    helpers: dict[str, bytes] = {}  # of `modules`
    stand_ins: dict[str, bytes] = {}  # single modules, such as gym.py
    support: dict[str, bytes] = {}  # the shared folders that the stand-ins come from, as packages
    folders: tuple[str, ...] = ()  # the names of those folders
    settings: dict[str, Any] = {}  # what they declare, with the values of [course]
    sources: dict[str, bytes] = {}  # all of it by its path beside the assignment's folder, for a copy of the assignment

    @property
    def names(self) -> set[str]:
        """What students can import."""
        return set(map(module_name, [*self.helpers, *self.stand_ins]))

    @property
    def files(self) -> dict[str, bytes]:
        return self.support | self.stand_ins | self.helpers


def module_name(path: str) -> str:
    """The name that imports the top of `path`."""
    return path.partition("/")[0].removesuffix(".py")


def read_offered(spec: Spec, folders: Sequence[Path]) -> Offered:
    """`folders` are the assignment's own, then those that it extends."""
    names = _bundled_stand_ins() if spec.stand_ins is None else spec.stand_ins
    roots = [_stand_in_folder(name, folders) for name in names]
    declared = {root: _declared_settings(root) for root in roots}
    settings = _with_course_values(
        {key: value for each in declared.values() for key, value in each.items()}, spec, folders
    )

    support: dict[str, bytes] = {}
    stand_ins: dict[str, bytes] = {}
    for root in roots:
        support |= dict(_contents(root, root.parent))
        stand_ins |= dict(_contents(root / STAND_INS, root / STAND_INS))
        for key, default in declared[root].items():
            if settings[key] != default:
                support[f"{root.name}/{_SETTINGS_FILE}"] += f"\n{key} = {settings[key]!r}\n".encode()

    helpers: dict[str, bytes] = {}
    sources = dict(support)
    for entry in spec.modules:
        path, home, prefix = _locate_modules(entry, folders)
        helpers |= dict(_contents(path, path if path.is_dir() else path.parent))
        sources |= {prefix + name: content for name, content in _contents(path, home)}

    # A listed package replaces an offered module of its name, and a helper replaces a stand-in.
    installed = {name for package in spec.packages for name in (package, *import_names(package))}
    replaced = {*installed, *map(module_name, helpers)}
    return Offered(
        helpers={path: content for path, content in helpers.items() if module_name(path) not in installed},
        stand_ins={path: content for path, content in stand_ins.items() if module_name(path) not in replaced},
        support=support,
        folders=tuple(names),
        settings=settings,
        sources=sources,
    )


def _bundled_stand_ins() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in BUNDLED.glob(f"_*/{STAND_INS}")))


def _stand_in_folder(name: str, folders: Sequence[Path]) -> Path:
    for folder in folders:
        root = shared_folder(name, folder)
        if root and (root / STAND_INS).is_dir():
            return root
    known = [root.name for root in shared_folders_around(folders) if (root / STAND_INS).is_dir()]
    problem = f"there is no shared folder '{name}' with a subfolder {STAND_INS}. {suggestion(name, known)}"
    raise CannotGrade(f"{folders[0] / SPEC_FILE}: 'stand_ins': {problem}")


def _declared_settings(root: Path) -> dict[str, Any]:
    path = root / _SETTINGS_FILE
    names = runpy.run_path(str(path)) if path.is_file() else {}
    return {key: value for key, value in names.items() if not key.startswith("_")}


def _with_course_values(defaults: dict[str, Any], spec: Spec, folders: Sequence[Path]) -> dict[str, Any]:
    path = folders[0] / SPEC_FILE
    settings = dict(defaults)
    for written, value in spec.course.items():
        key = plain_key(written)
        if key not in defaults:
            raise CannotGrade(f"{path}: unknown key 'course.{written}'. {suggestion(key, defaults)}")
        settings[key] = converted(value, type(defaults[key]), path, f"'course.{key}'")
    return settings


def _locate_modules(entry: str, folders: Sequence[Path]) -> tuple[Path, Path, str]:
    """The file or folder, the folder that `entry` is relative to, and what stands for that one in `Offered.sources`."""
    where = f"{folders[0] / SPEC_FILE}: 'modules'"
    relative = PurePosixPath(entry.replace("\\", "/"))
    if not relative.parts or relative.is_absolute() or ".." in relative.parts:
        raise CannotGrade(f"{where}: '{entry}' must name a file or folder inside the assignment or a shared folder.")
    if relative.parts[0].lower() in _NEVER_OFFERED:
        raise CannotGrade(f"{where}: students must not get {relative.parts[0]}.")
    for folder in folders:
        if (folder / relative).exists():
            return folder / relative, folder, f"{folders[0].name}/"
        root = shared_folder(relative.parts[0], folder)
        if root and (root.parent / relative).exists():
            return root.parent / relative, root.parent, ""
    known = [path.name for path in (*folders[0].iterdir(), *shared_folders_around(folders))]
    raise CannotGrade(f"{where}: there is no file or folder '{entry}'. {suggestion(entry, known, listing=False)}")


def _contents(path: Path, home: Path) -> Iterator[tuple[str, bytes]]:
    """The files at or under `path`, by their paths from `home`."""
    if path.is_file():
        yield path.relative_to(home).as_posix(), path.read_bytes()
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and child.name != "__pycache__":
            yield from _contents(child, home)
