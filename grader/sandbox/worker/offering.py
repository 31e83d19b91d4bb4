"""Answers the student's imports of the modules that the assignment offers."""

import functools
import runpy
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.assignment.offered import Offered, module_name


def offer_modules(offered: Offered, submission: Path, working_folder: Path) -> None:
    sys.meta_path.insert(0, _OfferedModules(offered, submission, working_folder))


class _OfferedModules:
    """A student's own copy of a helper wins, since they may have changed it. Their copy of a stand-in does not."""

    def __init__(self, offered: Offered, submission: Path, working_folder: Path) -> None:
        self._offered = offered
        self._submission = submission
        self._working_folder = working_folder
        self._helpers = set(map(module_name, offered.helpers))
        self._stand_ins = set(map(module_name, offered.stand_ins))

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        is_helper = name in self._helpers and not self._has_own_copy(name)
        if not (is_helper or name in self._stand_ins or name in self._offered.folders):
            return None
        spec = PathFinder.find_spec(name, [self._folder.name])
        if spec and spec.loader is None:
            # Python would look for a folder without __init__.py again, on sys.path.
            spec.submodule_search_locations = list(spec.submodule_search_locations or [])
        if spec and spec.origin and name in self._stand_ins:
            spec.loader = _StandInLoader(name, spec.origin, self._working_folder / f"{name}.py")
        return spec

    def _has_own_copy(self, name: str) -> bool:
        own_folders = [entry for entry in sys.path if Path(entry).resolve().is_relative_to(self._submission.resolve())]
        spec = PathFinder.find_spec(name, own_folders)
        if spec is None:
            return False
        # A folder of data can have the name of a module.
        return bool(spec.origin) or any(any(Path(each).glob("*.py")) for each in spec.submodule_search_locations or [])

    @functools.cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        """Written at the first import that needs it. Most tests have none."""
        folder = tempfile.TemporaryDirectory(prefix=".offered-")
        for name, content in self._offered.files.items():
            path = Path(folder.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return folder


class _StandInLoader(SourceFileLoader):
    """The student's copy may need libraries that are long gone, so it runs only for a name that ours lacks."""

    def __init__(self, name: str, path: str, own_copy: Path) -> None:
        super().__init__(name, path)
        self._own_copy = own_copy

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if self._own_copy.is_file():
            vars(module)["__getattr__"] = functools.partial(self._from_own_copy, vars(module).get("__getattr__"))

    def _from_own_copy(self, otherwise: Callable[[str], Any] | None, name: str) -> Any:
        if not name.startswith("__") and name in self._own_names:
            return self._own_names[name]
        if otherwise:
            return otherwise(name)
        raise AttributeError(f"module '{self.name}' has no attribute '{name}'")

    @functools.cached_property
    def _own_names(self) -> dict[str, Any]:
        return runpy.run_path(str(self._own_copy), run_name=f"own_{self.name}")
