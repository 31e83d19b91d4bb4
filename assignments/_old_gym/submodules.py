"""Lets a stand-in, which is one file, be imported as a package."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def answer_submodules(package: str, find: Callable[[str], ModuleType]) -> None:
    """`import package.a.b` then gives `find("a.b")`."""
    sys.modules[package].__path__ = []
    sys.meta_path.insert(0, _Submodules(f"{package}.", find))


class _Submodules:
    def __init__(self, prefix: str, find: Callable[[str], ModuleType]) -> None:
        self._prefix = prefix
        self._find = find

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.startswith(self._prefix) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._find(module.__name__.removeprefix(self._prefix))
