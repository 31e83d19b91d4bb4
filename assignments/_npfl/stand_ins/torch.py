"""The course's templates import torch only to seed it. Where torch is installed, the real one is used."""

import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_real = PathFinder.find_spec("torch", [entry for entry in sys.path if Path(entry, "torch").is_dir()])
if _real and _real.loader:
    sys.modules["torch"] = importlib.util.module_from_spec(_real)
    _real.loader.exec_module(sys.modules["torch"])


class Tensor:
    """scipy and matplotlib ask any loaded torch for this class."""


def _ignore(value: int) -> None:
    pass


manual_seed = set_num_threads = set_num_interop_threads = _ignore
__path__: list[str] = []


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module 'torch' has no attribute '{name}'")
    raise ModuleNotFoundError("No module named 'torch'", name="torch")
