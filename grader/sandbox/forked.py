"""Student processes forked from a warm server. Linux only."""

import os
import socket
import subprocess
from pathlib import Path

import msgspec

from grader.assignment.spec import Limits
from grader.errors import CannotGrade
from grader.sandbox.launch import WORKER_COMMAND, worker_environment
from grader.sandbox.wire import Channel
from grader.sandbox.worker.protocol import Guard, Ready, ServerSettings, Start, Usage


class NoConfinement(CannotGrade):
    """This machine cannot raise the guards."""


class ForkServer:
    def __init__(self, guards: frozenset[Guard], private: tuple[Path, ...], preload: tuple[str, ...]) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        settings = ServerSettings(theirs.fileno(), guards, tuple(map(str, private)), preload)
        with theirs:
            # In its own session it outlives Ctrl-C, and so can end the student's process and clear up.
            self._process = subprocess.Popen(
                [*WORKER_COMMAND, msgspec.json.encode(settings).decode()],
                env=worker_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.ready = msgspec.json.decode(self._receive(), type=Ready)
        if self.ready.problem:
            self.close()
            raise NoConfinement(self.ready.problem)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def start(self, limits: Limits) -> "ForkedProcess":
        (their_reader, writer), (reader, their_writer) = os.pipe(), os.pipe()
        channel = Channel(os.fdopen(reader, "rb"), os.fdopen(writer, "wb"))
        try:
            request = msgspec.json.encode(Start(limits.cpu_seconds, limits.memory_mb))
            socket.send_fds(self._control, [request], [their_reader, their_writer])
        finally:
            os.close(their_reader)
            os.close(their_writer)
        return ForkedProcess(self, int(self._receive()), channel)

    def end_child(self) -> Usage:
        self._control.send(b".")
        return msgspec.json.decode(self._receive(), type=Usage)

    def close(self) -> None:
        self._control.close()
        self._process.wait()

    def _receive(self) -> bytes:
        if reply := self._control.recv(1 << 16):
            return reply
        self.close()
        raise CannotGrade("The process that starts student code has stopped.")


class ForkedProcess:
    def __init__(self, server: ForkServer, pid: int, channel: Channel) -> None:
        self.pid = pid
        self.channel = channel
        self.uncapped_scratch = None if server.ready.scratch_is_capped else Path(server.ready.scratch)
        self._server = server

    def end(self) -> Usage:
        return self._server.end_child()
