"""Offers `gym`, `wrappers`, `npfl139` and `torch` to the student's imports. Each is built only if it is imported."""

import functools
import importlib
import runpy
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.course.settings import CourseSettings

_PACKAGES = "gym", "npfl139"


def offer_course_modules(folder: Path, settings: CourseSettings) -> None:
    sys.meta_path.insert(0, _CourseModules(folder, settings))


class _CourseModules:
    def __init__(self, folder: Path, settings: CourseSettings) -> None:
        self._folder = folder
        self._settings = settings

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        # The real torch is used where it is installed.
        stands_in = name == "torch" and PathFinder.find_spec(name) is None
        if stands_in or name == "wrappers" or name.partition(".")[0] in _PACKAGES:
            return ModuleSpec(name, self, is_package=name in _PACKAGES)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name == "torch":
            ignored = dict.fromkeys(["manual_seed", "set_num_threads", "set_num_interop_threads"], lambda value: None)
            # scipy and matplotlib ask any loaded torch for its Tensor class.
            vars(module).update(ignored, Tensor=type("Tensor", (), {}), __getattr__=_no_torch)
        elif name.startswith("gym."):
            sys.modules[name] = importlib.import_module("gymnasium" + name.removeprefix("gym"))
        else:
            from grader.course import library

            if name == "gym":
                vars(module).update(library.gym_names(self._settings.old_gym))
            else:
                vars(module).update(library.course_names(self._settings.old_gym, self._settings.angle_range))
                vars(module)["__getattr__"] = functools.partial(self._from_own_copy, name)

    def _from_own_copy(self, module: str, name: str) -> Any:
        """A student's own wrappers.py may not even import here, so it runs only for a name that ours lacks."""
        path = self._folder / f"{module}.py"
        if not name.startswith("__") and path.is_file() and name in (own := _run_once(path)):
            return own[name]
        raise AttributeError(f"module '{module}' has no attribute '{name}'")


@functools.cache
def _run_once(path: Path) -> dict[str, Any]:
    return runpy.run_path(str(path), run_name=f"own_{path.stem}")


def _no_torch(name: str) -> Any:
    raise AttributeError(f"torch is not installed here, so there is no torch.{name}")
