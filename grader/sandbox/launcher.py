"""Chooses how student processes start, and keeps the fork servers warm."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from grader.assignment.catalogue import BUNDLED
from grader.assignment.offered import Offered, module_name
from grader.assignment.spec import Limits
from grader.sandbox.forked import ForkServer, NoConfinement
from grader.sandbox.launch import Process, can_fork
from grader.sandbox.worker.protocol import ALL_GUARDS, Guard
from grader.submission.files import imported_names, is_python

_MAX_SERVERS = 6
# Imports that cost more than a test does. A server loads them once for all the submissions that use the same ones.
_SLOW_IMPORTS = {
    "grader.sandbox.worker.evaluation": {"gymnasium"},
    "matplotlib.pyplot": {"matplotlib", "matplotlib.pyplot", "pylab"},
    "scipy.stats": {"scipy.stats", "stats"},
    "scipy.special": {"scipy.special", "special"},
    "scipy.signal": {"scipy.signal"},
    "pandas": {"pandas"},
    "torch": {"torch"},
    "tqdm": {"tqdm", "tqdm.auto"},
}


@dataclass(frozen=True)
class Sandbox:
    """How student code is confined."""

    guards: frozenset[Guard] = ALL_GUARDS
    private: tuple[Path, ...] = ()  # stays unreadable even if it lies inside the Python installation
    required: bool = True  # if not, a machine without the guards runs unconfined


UNCONFINED = Sandbox(frozenset())


class Launcher:
    """Starts one student process at a time."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.lacks_guards = False  # they were wanted, but this machine has none
        self._sandbox = sandbox
        self._servers: dict[tuple[tuple[str, ...], int], ForkServer] = {}

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    @property
    def confined(self) -> bool:
        return "seccomp" in self._sandbox.guards and not self._sandbox.guards.isdisjoint(["landlock", "nobody"])

    def start(self, limits: Limits, files: Mapping[str, bytes]) -> Process:
        try:
            if can_fork():
                return self._server(_slow_imports(files), limits.scratch_mb).start(limits)
            if self._sandbox.guards:
                raise NoConfinement("confinement needs Linux")
        except NoConfinement:
            if self._sandbox.required:
                raise
            self._sandbox = UNCONFINED
            self.lacks_guards = True
            return self.start(limits, files)
        from grader.sandbox.spawned import SpawnedProcess

        return SpawnedProcess()

    def _server(self, preload: tuple[str, ...], scratch_mb: int) -> ForkServer:
        server = self._servers.pop((preload, scratch_mb), None)
        if server is None or not server.alive:
            server = ForkServer(self._sandbox.guards, (BUNDLED, *self._sandbox.private), preload, scratch_mb)
        self._servers[preload, scratch_mb] = server  # the most recently used comes last
        if len(self._servers) > _MAX_SERVERS:
            self._servers.pop(next(iter(self._servers))).close()
        return server


def with_offered_imports(files: Mapping[str, bytes], offered: Offered) -> dict[str, bytes]:
    """`files`, and the offered ones that they import, whose own imports may be worth preloading."""
    reached: dict[str, bytes] = {}
    latest = files
    while latest:
        modules = {name.partition(".")[0] for name in _names_imported(latest)}
        latest = {
            path: content
            for path, content in offered.files.items()
            if module_name(path) in modules and path not in reached
        }
        reached |= latest
    return reached | dict(files)


def _names_imported(files: Mapping[str, bytes]) -> set[str]:
    return {name for file, source in files.items() if is_python(file) for name in imported_names(source)}


def _slow_imports(files: Mapping[str, bytes]) -> tuple[str, ...]:
    imported = _names_imported(files)
    own = {part.removesuffix(".py") for file in files for part in PurePosixPath(file).parts}
    return tuple(
        module
        for module, spellings in _SLOW_IMPORTS.items()
        if spellings & imported and module.split(".")[0] not in own
    )
