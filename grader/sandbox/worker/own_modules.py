"""Lets a submission's files import each other, as they do under plain Python.

This process has loaded modules that a fresh Python has not, and needs them still. So where a handed-in file is named
like another module, such as `random` or `grader`, the student's imports get that file and all others get the module.
"""

import builtins
import importlib.util
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_NAMESAKES = "_submitted"  # the package under which such files are loaded
_ROOT_PACKAGE = "_submission"  # for relative imports, where the folder's own name will not do
_OURS = "grader", "reference"


class OwnModules:
    def __init__(self, root: str, files: Iterable[str], entry: str) -> None:
        """`files` and `entry` are relative to `root`."""
        sources = [name.split("/") for name in files if name.endswith(".py") or name == entry]
        self._root = root
        self._paths = {os.path.join(root, *parts) for parts in sources}
        self._folders = {os.path.join(root, *parts[:depth]) for parts in sources for depth in range(len(parts))}
        *self._entry_folders, entry_name = entry.split("/")
        self._entry_stem = entry_name.removesuffix(".py")
        self._outside = list(sys.path)
        self._loaded_before = set(sys.modules)
        names = {part.removesuffix(".py") for parts in sources for part in parts}
        self._namesakes = {name for name in names if name.isidentifier() and self._is_taken(name)}
        self._plain_import = builtins.__import__
        self._plain_import_module = importlib.import_module
        self.package, self._package_root = self._package()

    def install(self) -> None:
        """The solution's folder comes first on the path. Those above it come last, for `from package import x`."""
        folders = [os.path.join(self._root, *self._entry_folders[:n]) for n in range(len(self._entry_folders) + 1)]
        sys.path.insert(0, folders.pop())
        sys.path += reversed(folders)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        if self._namesakes:
            sys.modules[_NAMESAKES] = ModuleType(_NAMESAKES)
            builtins.__import__ = self._import
            importlib.import_module = self._import_module

    def forget(self) -> None:
        """The next import of a handed-in file runs it again."""
        for name in sorted(sys.modules.keys() - self._loaded_before):
            module = sys.modules[name]
            if isinstance(module, ModuleType) and module.__spec__ and self._is_own(module.__spec__.origin):
                del sys.modules[name]
                parent, _, child = name.rpartition(".")
                if parent in sys.modules:
                    vars(sys.modules[parent]).pop(child, None)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self._namesakes:
            return PathFinder.find_spec(name, self._outside)
        if name != _ROOT_PACKAGE:
            return None
        initialiser = os.path.join(self._package_root, "__init__.py")
        if initialiser in self._paths:
            return importlib.util.spec_from_file_location(name, initialiser)
        spec = ModuleSpec(name, None)
        spec.submodule_search_locations = [self._package_root]
        return spec

    def _package(self) -> tuple[str, str]:
        """The package that the solution's relative imports start from, and the folder of `_ROOT_PACKAGE`."""
        folders = self._entry_folders
        top = len(folders)
        while top and os.path.join(self._root, *folders[:top], "__init__.py") in self._paths:
            top -= 1
        names = folders[top:]
        is_whole = top or os.path.join(self._root, "__init__.py") not in self._paths
        is_importable = all(map(str.isidentifier, names)) and not {self._entry_stem, *self._namesakes} & set(names[:1])
        if names and is_whole and is_importable:
            return ".".join(names), self._root
        top = max((depth + 1 for depth, name in enumerate(folders) if "." in name), default=0)
        return ".".join([_ROOT_PACKAGE, *folders[top:]]), os.path.join(self._root, *folders[:top])

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level or not self._means_own_file(name, globals or {}):
            return self._plain_import(name, globals, locals, fromlist, level)
        module = self._plain_import(f"{_NAMESAKES}.{name}", globals, locals, fromlist, 0)
        return module if fromlist else sys.modules[f"{_NAMESAKES}.{name.partition('.')[0]}"]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        is_own = self._means_own_file(name, sys._getframe(1).f_globals)
        return self._plain_import_module(f"{_NAMESAKES}.{name}" if is_own else name, package)

    def _means_own_file(self, name: str, importer: Mapping[str, Any]) -> bool:
        top = name.partition(".")[0]
        if top not in self._namesakes or not self._is_own(importer.get("__file__")):
            return False
        own_path = [entry for entry in sys.path if os.path.abspath(entry) in self._folders]
        sys.modules[_NAMESAKES].__path__ = own_path
        return self._comes_first(top, own_path)

    def _comes_first(self, name: str, own_path: list[str]) -> bool:
        """Whether a fresh Python would take the handed-in file. Built-in and offered modules come before it."""
        if name in _OURS:
            return name != self._entry_stem and PathFinder.find_spec(name, own_path) is not None
        earlier = sys.meta_path[: sys.meta_path.index(self)]
        if name == self._entry_stem or any(finder.find_spec(name, None) for finder in earlier):
            return False
        spec = PathFinder.find_spec(name)
        return spec is not None and self._is_own(spec.origin)

    def _is_taken(self, name: str) -> bool:
        return name in _OURS or name in sys.modules or PathFinder.find_spec(name, self._outside) is not None

    def _is_own(self, path: object) -> bool:
        return isinstance(path, str) and os.path.abspath(path) in self._paths
