"""Lets the fork servers' imports run while the judge does its own, and only once for all servers.

A command starts one factory process first of all. Every fork server that it needs is then forked from that.
"""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from grader.sandbox.launch import WORKER_COMMAND, can_fork, worker_environment

_factory: socket.socket | None = None  # forked judging processes share it


@contextmanager
def head_start() -> Iterator[None]:
    global _factory
    if _factory or not can_fork():
        yield
        return
    _factory, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = _start("factory", theirs)
    try:
        yield
    except BaseException:
        process.kill()  # its servers end by themselves
        raise
    finally:
        _factory.close()
        _factory = None
        # It waits for its servers in turn, so that their CPU time counts as the command's.
        process.wait()


def start_server(control: socket.socket) -> subprocess.Popen[bytes] | None:
    """Starts a fork server that listens on `control`. Returns its process, unless the factory looks after that."""
    if _factory:
        with suppress(OSError):  # the factory was killed
            socket.send_fds(_factory, [b"."], [control.fileno()])
            return None
    return _start("server", control)


def _start(role: str, control: socket.socket) -> subprocess.Popen[bytes]:
    # In its own session it outlives Ctrl-C, and so can end the student's process and clear up.
    return subprocess.Popen(
        [*WORKER_COMMAND, role, str(control.fileno())],
        env=worker_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        pass_fds=[control.fileno()],
        start_new_session=True,
    )
