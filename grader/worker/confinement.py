"""Raises the guards around a student process. The server prepares them once, and each forked process enters them."""

import ctypes
import os
import signal
from pathlib import Path

from grader.worker.protocol import Guard

_libc = ctypes.CDLL(None)
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38


def die_with_parent(parent: int) -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)


class Confinement:
    def __init__(self, guards: frozenset[Guard], scratch: Path, private: list[Path]) -> None:
        # Imported on demand: either library fails to load on a machine that lacks its mechanism.
        self._steps = []
        if "landlock" in guards:
            from grader.worker.file_rules import prepare_file_rules

            self._steps.append(prepare_file_rules(scratch, private))
        if "seccomp" in guards:
            from grader.worker.call_rules import prepare_call_rules

            self._steps.append(prepare_call_rules())

    def enter(self) -> None:
        _libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        for step in self._steps:
            step()
