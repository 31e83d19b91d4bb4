"""Student processes forked from a warm server. Linux only."""

import os
import socket
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.assignment.spec import Limits
from grader.errors import CannotGrade
from grader.sandbox.head_start import start_server
from grader.sandbox.wire import Channel
from grader.sandbox.worker.protocol import Guard, Ready, ServerSettings, Start, Usage


class NoConfinement(CannotGrade):
    """This machine cannot raise the guards."""


class ForkServer:
    def __init__(
        self,
        guards: frozenset[Guard],
        private: tuple[Path, ...],
        preload: tuple[str, ...],
        scratch_mb: int = Limits().scratch_mb,
    ) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.send(msgspec.json.encode(ServerSettings(guards, tuple(map(str, private)), preload, scratch_mb)))
        with theirs:
            self._process = start_server(theirs)
        self.ready = msgspec.json.decode(self._receive(), type=Ready)
        if self.ready.problem:
            self.close()
            raise NoConfinement(self.ready.problem)

    @property
    def alive(self) -> bool:
        try:
            return self._control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) != b""
        except OSError as error:
            return isinstance(error, BlockingIOError)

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
        """Returns when the server has ended its student process and removed its folder."""
        with self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            while self._control.recv(1 << 16):
                pass
        if self._process:
            self._process.wait()

    def _receive(self) -> bytes:
        with suppress(ConnectionError):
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
