"""What the judge and the fork server tell each other. Both ends are trusted."""

from typing import Literal

from msgspec import Struct

Guard = Literal["landlock", "seccomp", "tmpfs", "nobody"]
ALL_GUARDS: frozenset[Guard] = frozenset(["landlock", "seccomp", "tmpfs"])
# For root on a kernel without Landlock. Only file permissions then hide anything, so it suits only a layout of our own.
GUARDS_AS_NOBODY: frozenset[Guard] = frozenset(["nobody", "seccomp", "tmpfs"])

SCRATCH_ENTRIES = 4000
MAX_OPEN_FILES = 256


class ServerSettings(Struct):
    guards: frozenset[Guard]
    private: tuple[str, ...]  # unreadable even where they lie inside the Python installation
    preload: tuple[str, ...]
    scratch_mb: int


class Ready(Struct):
    scratch: str = ""
    scratch_is_capped: bool = False
    problem: str | None = None  # why the guards cannot be raised here


class Start(Struct):
    cpu_seconds: float
    memory_mb: float


class Usage(Struct):
    exit_code: int | None  # negative for a signal; None when the process was still waiting for the judge
    cpu_seconds: float
    memory_kib: int
