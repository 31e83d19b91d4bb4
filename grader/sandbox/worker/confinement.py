"""Raises the guards around a student process. The server prepares them once, and each forked process enters them."""

import ctypes
import os
import signal
from contextlib import suppress
from pathlib import Path

from grader.sandbox.worker.libraries import found_by_the_loader
from grader.sandbox.worker.protocol import Guard

_prctl = ctypes.CDLL(None).prctl
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_NOBODY = 65534


def load_guards() -> None:
    """Only saves each server time. If a guard fails to load, `Confinement` will say so where it is asked for."""
    with found_by_the_loader(), suppress(Exception):
        from grader.sandbox.worker import call_rules, file_rules

        call_rules.prepare_call_rules()
        file_rules.survey()


class Confinement:
    def __init__(self, guards: frozenset[Guard], scratch: Path, private: list[Path]) -> None:
        self._server = os.getpid()
        self._as_nobody = "nobody" in guards
        if self._as_nobody:
            os.chown(scratch, _NOBODY, _NOBODY)
        self._steps = []
        # Imported on demand: either library fails to load on a machine that lacks its mechanism.
        with found_by_the_loader():
            if "landlock" in guards:
                from grader.sandbox.worker.file_rules import prepare_file_rules

                self._steps.append(prepare_file_rules(scratch, private))
            if "seccomp" in guards:
                from grader.sandbox.worker.call_rules import prepare_call_rules

                self._steps.append(prepare_call_rules())

    def enter(self) -> None:
        if self._as_nobody:
            os.setgroups([])
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # after the change of user, which would clear it
        if os.getppid() != self._server:
            os._exit(1)
        _prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        for step in self._steps:
            step()
