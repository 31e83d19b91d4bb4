"""Refuses what grading refuses, on a student's machine that has no guards, so that `check` tells them in time.

This is no protection: code that wants to get round it can.
"""

import errno
import os
import sys
from typing import Any, NoReturn

from grader.sandbox.worker.allowances import NoNewProcess, when_imported

_NEW_PROCESS = {"os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile", "subprocess.Popen"}
_NETWORK = {"socket.getaddrinfo", "socket.gethostbyname", "socket.connect", "socket.sendto"}
_SYSTEM_FOLDERS = "/dev", "/etc", "/proc", "/sys", "/usr", "/Library", "/System"
_WRITING = os.O_WRONLY | os.O_RDWR


def rehearse_guards(scratch: str) -> None:
    # On Windows, matplotlib keeps its list of fonts in the user's own folders, and it is slow to make again.
    profile, local = (os.environ.get(name, scratch) for name in ("USERPROFILE", "LOCALAPPDATA"))
    writable = _prefixes([scratch, os.path.join(profile, ".matplotlib"), os.path.join(local, "matplotlib")])
    installation = [sys.prefix, sys.base_prefix, *filter(None, sys.path), os.path.dirname(os.path.dirname(__file__))]
    readable = writable + _prefixes([*installation, *_SYSTEM_FOLDERS, os.environ.get("SYSTEMROOT", scratch)])

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and os.fsdecode(path) != os.devnull:
                place = os.path.normcase(os.path.abspath(os.fsdecode(path))) + os.sep
                is_writing = flags & _WRITING
                if not place.startswith(writable if is_writing else readable) and (is_writing or os.path.exists(path)):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        elif event in _NEW_PROCESS:
            _refuse(NoNewProcess)
        elif event in _NETWORK and not _is_for_asyncio():
            _refuse(PermissionError)

    sys.addaudithook(audit)
    os.system = lambda command: -1  # as under the guards, where it fails without raising
    when_imported("multiprocessing", _refuse_processes)


def _prefixes(folders: list[str]) -> tuple[str, ...]:
    spellings = (spell(folder) for folder in folders for spell in (os.path.abspath, os.path.realpath))
    return tuple(os.path.join(os.path.normcase(folder), "") for folder in spellings)


def _is_for_asyncio() -> bool:
    """On Windows, `socket.socketpair` connects to this machine."""
    return sys._getframe(2).f_code.co_name in ("socketpair", "_fallback_socketpair")


def _refuse_processes(multiprocessing: Any) -> None:
    """Its way of spawning raises no audit event."""

    def start(self: Any) -> NoReturn:
        NoNewProcess.stopped_multiprocessing = True
        _refuse(NoNewProcess)

    multiprocessing.process.BaseProcess.start = start


def _refuse(kind: type[PermissionError]) -> NoReturn:
    raise kind(errno.EPERM, os.strerror(errno.EPERM))
