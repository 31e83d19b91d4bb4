"""Shared folders: packages named `_NAME`, beside an assignment's folder or bundled, that its checks may import."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from grader.assignment.catalogue import BUNDLED


def shared_folder(name: str, assignment: Path) -> Path | None:
    """The folder that `import NAME` means to the assignment in that folder."""
    if not _is_shared_name(name):
        return None
    return next((home / name for home in _homes(assignment) if (home / name).is_dir()), None)


def shared_folders_around(assignments: Iterable[Path]) -> list[Path]:
    """All that these assignments could import, whether they do or not."""
    homes = {home for assignment in assignments for home in _homes(assignment)}
    return sorted(path for home in homes for path in home.glob("_*") if _is_shared_name(path.name) and path.is_dir())


def shared_folder_holding(path: Path, assignments: Iterable[Path]) -> Path | None:
    return next((folder for folder in shared_folders_around(assignments) if path.is_relative_to(folder)), None)


def shared_folders_used(assignment: Path) -> list[Path]:
    """Those that the assignment's Python files import, directly or through each other."""
    sources = sorted(assignment.glob("*.[pP][yY]"))
    used: list[Path] = []
    for source in sources:  # the list grows as we go
        for module in _modules_imported(source.read_bytes(), package=()):
            folder = shared_folder(module[0], assignment)
            if folder and folder not in used:
                used.append(folder)
                sources += sorted(folder.rglob("*.py"))
    return used


def shared_files_imported(source: Path, text: bytes, assignment: Path) -> list[Path]:
    """The files of shared folders that are run by the imports in `text`, which is the content of `source`."""
    own = shared_folder_holding(source, [assignment])
    package = source.parent.relative_to(own.parent).parts if own else ()
    files = []
    for module in _modules_imported(text, package):
        if folder := shared_folder(module[0], assignment):
            for length in range(1, len(module) + 1):
                path = folder.parent.joinpath(*module[:length])
                files += [each for each in (path / "__init__.py", path.with_suffix(".py")) if each.is_file()]
    return list(dict.fromkeys(files))


class SharedFinder:
    """Finds shared folders alone. Putting their parent on `sys.path` would offer all else that lies there too."""

    def __init__(self, assignment: Path) -> None:
        self._assignment = assignment
        self.found: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        folder = shared_folder(name, self._assignment)
        if not folder:
            return None
        self.found.add(name)
        if (folder / "__init__.py").is_file():
            return spec_from_file_location(name, folder / "__init__.py")
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        return spec


def _homes(assignment: Path) -> tuple[Path, Path]:
    return assignment.parent, BUNDLED


def _is_shared_name(name: str) -> bool:
    return name.isidentifier() and name.startswith("_") and not name.startswith("__")


def _modules_imported(text: bytes, package: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Each dotted name, in parts. In `from a import b`, b may be a module too. Relative names start at `package`."""
    with suppress(SyntaxError, ValueError):  # a template need not parse
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (tuple(alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level <= len(package):
                start = package[: len(package) - node.level + 1] if node.level else ()
                module = (*start, *node.module.split(".")) if node.module else start
                yield from ((*module, alias.name) for alias in node.names)
