"""Runs one test with the student's code in this very process, where breakpoint(), print and debuggers work."""

import bdb
import math
import os
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from msgspec import structs

from grader.assignment.spec import Limits
from grader.errors import CannotGrade
from grader.grading.job import Job, run_job
from grader.grading.pipeline import Order
from grader.report import Report
from grader.sandbox.wire import Channel
from grader.sandbox.worker.program import Program
from grader.sandbox.worker.protocol import Usage
from grader.sandbox.worker.session import answer_requests

_NO_LIMITS = Limits(cpu_seconds=1e6, wall_seconds=1e6, memory_mb=1e6, output_mb=1e6)


class _InPlace(Program):
    def _move_in(self, files: Mapping[str, bytes]) -> None:
        """The files are already here, and the terminal stays the student's."""


class _StudentsEnd(Channel):
    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        super().__init__(reader, writer)
        self._terminal = sys.stdout
        self.has_quit = False

    def receive(self, limit: float = math.inf) -> bytes:
        if self.has_quit:
            raise EOFError
        request = super().receive(limit)
        sys.stdout = self._terminal  # the judge takes it away to run a pytest file
        return request


class _OwnProcess:
    """Both the starter and the process that it starts."""

    confined = False
    lacks_guards = False
    uncapped_scratch: Path | None = None

    def __init__(self) -> None:
        self.pid = os.getpid()
        requests, replies = os.pipe(), os.pipe()
        self.channel = Channel(os.fdopen(replies[0], "rb"), os.fdopen(requests[1], "wb"))
        self.students_end = _StudentsEnd(os.fdopen(requests[0], "rb"), os.fdopen(replies[1], "wb"))

    def start(self, limits: Limits, files: Mapping[str, bytes]) -> "_OwnProcess":
        return self

    def end(self) -> Usage:
        return Usage(None, 0, 0)


@contextmanager
def _noting_a_quit(end: _StudentsEnd) -> Iterator[None]:
    """A debugger quits by raising in the student's code, which a test would take for a crash, or try again after."""
    set_quit = bdb.Bdb.set_quit

    def note(self: bdb.Bdb) -> None:
        end.has_quit = True
        set_quit(self)

    bdb.Bdb.set_quit = note  # type: ignore[method-assign]
    try:
        yield
    finally:
        bdb.Bdb.set_quit = set_quit  # type: ignore[method-assign]


def debug(order: Order, folder: Path) -> Report:
    """`order` has one test, and its files lie in `folder`. The seeds are as ever, but no limit applies."""
    [name] = order.tests
    tests = order.assignment.tests | {name: replace(order.assignment.tests[name], limits=_NO_LIMITS)}
    job = Job(replace(order.assignment, tests=tests), order.read(), order.tests, order.secret, order.curves)
    job = replace(job, searches=None)  # further runs would stop at the student's breakpoints, and displace a debugger
    process = _OwnProcess()
    # The judge moves to a thread, since debuggers expect the code in the main one.
    with ThreadPoolExecutor(1) as judge, chdir(folder):
        judged = judge.submit(run_job, job, process)
        judged.add_done_callback(lambda _: process.channel.close())
        try:
            with suppress(EOFError, BrokenPipeError), _noting_a_quit(process.students_end):
                answer_requests(process.students_end, _InPlace(process.students_end, Path.cwd()))
        finally:
            process.students_end.close()
    if process.students_end.has_quit:
        raise CannotGrade("You quit the debugger, so the test has no verdict.")
    [outcome] = judged.result()
    unmeasured = dict.fromkeys(["cpu_time", "wall_time", "memory"])
    return order.report([structs.replace(outcome, result=structs.replace(outcome.result, **unmeasured))])
