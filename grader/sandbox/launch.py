"""What both ways of starting a student process share."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # `head_start` needs this module before the slow imports
    from grader.assignment.spec import Limits
    from grader.sandbox.wire import Channel
    from grader.sandbox.worker.protocol import Usage

PORTABLE_VARIABLE = "RLGRADE_PORTABLE"
WORKER_COMMAND = [sys.executable, "-P", "-m", "grader.sandbox.worker"]

# Everything else may hold a secret.
_INHERITED = ("HOME", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "TMPDIR")
_INHERITED_ON_WINDOWS = ("APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "USERPROFILE")
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "USER": "student",  # for getpass.getuser, since /etc/passwd cannot be read
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # each thread would otherwise reserve 64 MB of the memory limit
    "PATH": os.defpath,
}


def can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get(PORTABLE_VARIABLE)


def worker_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _INHERITED + _INHERITED_ON_WINDOWS if name in os.environ} | _FIXED


class Process(Protocol):
    """A started student process."""

    pid: int
    channel: Channel
    uncapped_scratch: Path | None  # its folder, unless the kernel bounds the size

    def end(self) -> Usage:
        """Kills it if it still runs, and removes what it wrote."""


class Starter(Protocol):
    @property
    def confined(self) -> bool: ...

    @property
    def lacks_guards(self) -> bool: ...

    def start(self, limits: Limits, files: Mapping[str, bytes]) -> Process: ...
