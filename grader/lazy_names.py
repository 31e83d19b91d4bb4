"""Offers at run time, each on first use, the names that a module imports only for type checkers."""

import ast
import importlib
import sys
from collections.abc import Callable
from typing import Any


def of_module(module: str) -> tuple[list[str], Callable[[str], object], Callable[[], list[str]]]:
    """The module's `__all__`, `__getattr__` and `__dir__`, made from its imports under `if TYPE_CHECKING:`."""
    spec: Any = sys.modules[module].__spec__
    source = spec.loader.get_data(spec.origin)  # the loader reads from a zip too, as in an export
    [block] = (node for node in ast.parse(source).body if isinstance(node, ast.If))
    imports = [node for node in block.body if isinstance(node, ast.ImportFrom)]
    origins = {alias.asname or alias.name: (str(node.module), alias.name) for node in imports for alias in node.names}

    def look_up(name: str) -> object:
        if name not in origins:
            raise AttributeError(f"module '{module}' has no attribute '{name}'")
        home, original = origins[name]
        return getattr(importlib.import_module(home), original)

    return list(origins), look_up, lambda: list(origins)
