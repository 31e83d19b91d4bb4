"""The fork server: a warm Python that forks one confined student process at a time. Linux only.

It never sees a secret, a seed or a submission. Those go from the judge straight to the forked process.
"""

import ctypes
import gc
import importlib
import math
import os
import resource
import signal
import socket
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from grader.sandbox.worker import session
from grader.sandbox.worker.confinement import Confinement, load_guards
from grader.sandbox.worker.protocol import MAX_OPEN_FILES, Ready, ServerSettings, Start, Usage
from grader.sandbox.worker.scratch import Scratch
from grader.sandbox.worker.warm_up import warm_up

_decode_start = msgspec.json.Decoder(Start).decode


def prepare() -> None:
    """Does the work that is the same for every server."""
    load_guards()
    warm_up()


def serve_forks(descriptor: int) -> NoReturn:
    # A closed socket means that the judge has gone, however it went.
    with socket.socket(fileno=descriptor) as control, suppress(ConnectionError):
        settings = msgspec.json.decode(control.recv(1 << 18), type=ServerSettings)
        with Scratch("tmpfs" in settings.guards, settings.scratch_mb) as scratch:
            _serve(control, scratch, settings)
    os._exit(0)


def _serve(control: socket.socket, scratch: Scratch, settings: ServerSettings) -> None:
    for module in settings.preload:
        with suppress(Exception):  # the student's own import will fail too, and say why
            importlib.import_module(module)
    try:
        confinement = Confinement(settings.guards, scratch.path, [Path(path) for path in settings.private])
    except Exception as error:
        control.send(msgspec.json.encode(Ready(problem=str(error))))
        return
    own_size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    fork = _quickest_fork()
    gc.freeze()  # a collection in the child would otherwise copy every page of the parent
    gc.enable()
    control.send(msgspec.json.encode(Ready(str(scratch.path), scratch.capped)))
    while True:
        request, pipes, _, _ = socket.recv_fds(control, 1024, 2)
        if not request:
            return
        limits = _decode_start(request)
        child = fork()
        if child < 0:
            raise OSError("This machine allows no more processes.")
        if child == 0:
            try:
                control.close()
                os.setsid()
                os.chdir(scratch.path)
                _set_limits(limits, own_size, settings.scratch_mb)
                confinement.enter()
                session.serve(*pipes)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        try:
            control.send(b"%d" % child)
            control.recv(1)
        finally:
            usage = _end(child)
        scratch.wipe()
        control.send(msgspec.json.encode(usage))


def _quickest_fork() -> Callable[[], int]:
    """`os.fork` repairs the locks of other threads and reseeds `random`, which adds a tenth to a small test's cost.

    A server with one thread can call the C library directly. Each request seeds the generators anyway.
    """
    if len(os.listdir("/proc/self/task")) > 1:
        return os.fork
    return ctypes.PyDLL(None).fork


def _set_limits(limits: Start, own_size: int, scratch_mb: int) -> None:
    for kind, value in (
        # In case the watchdog is held up. The kernel samples this at its ticks, and overcounts on a busy machine.
        (resource.RLIMIT_CPU, math.ceil(4 * limits.cpu_seconds) + 5),
        (resource.RLIMIT_AS, own_size + int(limits.memory_mb * 2**20)),
        (resource.RLIMIT_FSIZE, scratch_mb << 20),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        _lower_limit(kind, value)
    with suppress(ValueError, OSError):  # gVisor refuses to set this one
        _lower_limit(resource.RLIMIT_SIGPENDING, 64)


def _lower_limit(kind: int, value: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (allowed, allowed))


def _end(child: int) -> Usage:
    os.kill(child, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)  # without confinement it may have children of its own
    _, status, used = os.wait4(child, 0)
    return Usage(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)
