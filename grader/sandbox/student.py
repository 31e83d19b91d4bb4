"""The judge's only way to student code: a proxy for one process, which lives for one test or a few trials."""

import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.assignment.spec import Limits
from grader.errors import CannotGrade, Failure
from grader.sandbox import crashes, pickling, wire
from grader.sandbox.launch import Process
from grader.sandbox.objects import StudentModule
from grader.sandbox.watchdog import Limit, Watchdog
from grader.sandbox.worker import sampling
from grader.sandbox.worker.arguments import command_line
from grader.sandbox.worker.program import Program
from grader.sandbox.worker.protocol import Usage
from grader.sandbox.worker.witness import own_usage
from grader.seeds import Seeds
from grader.submission.layout import Layout

# Shares of a test's time limits. The work is asked to stop at the first, which leaves it room to wind up.
_OVERTIME_OFFERED, _OVERTIME_ALLOWED = 0.4, 0.5


class Student:
    """Calls raise a `Failure` when the student's code crashes or breaks a limit. Let it pass: it is the verdict."""

    def __init__(self, process: Process, layout: Layout, limits: Limits, seeds: Seeds) -> None:
        self.output = ""  # the end of what the code has printed
        self.warned: list[wire.Warned] = []
        self.was_refused_a_process = False  # and went on all the same
        self.exit_code: int | None = None  # set if the process ended by itself
        self.wall_seconds = 0.0
        self.offers_overtime = True
        self.had_overtime = False
        self._process = process
        self.layout = layout  # the submission's files, and where their lines are
        self._limits = limits
        self._seeds = seeds
        self._usage: Usage | None = None
        self._settled: Usage | None = None
        self._fatal: Failure | None = None
        self._overtime_cpu = self._overtime_wall = 0.0  # in seconds
        self._cpu_before = self._wall_before = 0.0  # what earlier trials in this process took
        try:
            process.channel.receive(0)
        except (EOFError, wire.BadEvidence) as error:
            process.end()
            raise CannotGrade("The process for student code failed to start.") from error
        self._started = time.monotonic()
        self._watchdog = Watchdog(process, limits)
        self._watchdog.start()

    @property
    def module(self) -> StudentModule:
        """The student's file, for work with their objects: `agent = test.student.module.Agent(3)`, `agent.act(0)`."""
        return StudentModule(self.run)

    def call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Calls a function of the student's file on copies of the arguments, and returns its result as plain data."""
        return self.run(Program.call, name, arguments, keywords)

    def main(self, flags: Mapping[str, Any], *arguments: Any) -> Any:
        """Calls `main(*arguments, args)`, where the student's `parser` makes `args` of `flags`."""
        with called_with(flags):
            return self.run(Program.main, flags, *arguments)

    def run(
        self,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        returns: Any = Any,
        answer: Callable[[Any], Any] | None = None,
    ) -> Any:
        """Runs `function(program, *arguments)` in the student's process, with every generator freshly seeded.

        The function and all that it refers to become visible to the student, and its result is the student's word:
        plain data, checked against the type `returns`. `answer` serves its `program.ask`, and raises `BadEvidence`
        for a question that makes no sense.
        """
        if self._fatal:
            raise self._fatal
        try:
            reply = self._converse(pickling.dumps((self._seeds.draw(64), function, arguments)), answer)
            if not self._settled:
                self.output, self.warned = reply.output[-2000:], reply.warned
            if isinstance(reply, wire.Returned):
                self.was_refused_a_process = reply.was_refused_a_process
                return msgspec.convert(reply.value, returns)
            if reply.type_name != wire.OUT_OF_TIME:
                raise crashes.raised(reply, self.layout, self._limits)
            self._fatal = crashes.with_traceback(self._why_it_ended(), reply, self.layout)
        except (wire.BadEvidence, msgspec.ValidationError) as error:
            self.finish()
            self._fatal = crashes.tampered(error)
        except (EOFError, BrokenPipeError):
            self._fatal = self._why_it_ended()
        raise self._fatal

    def _why_it_ended(self) -> Failure:
        self.exit_code = self.finish().exit_code
        limit = self._watchdog.broken
        return crashes.over_limit(limit, self._limits) if limit else crashes.ended(self.exit_code, self._limits)

    @contextmanager
    def on_one_core(self) -> Iterator[None]:
        """Shares a core with the student for a long exchange: waking another core costs ten times a step."""
        if sys.platform != "linux":
            yield
            return
        cores = os.sched_getaffinity(0)
        with suppress(OSError):
            core = int(Path(f"/proc/{self._process.pid}/stat").read_bytes().rpartition(b")")[2].split()[36])
            os.sched_setaffinity(self._process.pid, {core})
            os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, cores)
            with suppress(OSError):
                if self._usage is None:
                    os.sched_setaffinity(self._process.pid, cores)

    def time_used(self) -> tuple[float, float]:
        """The seconds of CPU and of wall time that the test has taken so far, apart from overtime."""
        cpu_seconds = self.run(sampling.cpu_time, returns=float)
        wall_seconds = self._watchdog.waited() - self._wall_before - self._overtime_wall
        return cpu_seconds - self._cpu_before - self._overtime_cpu, max(wall_seconds, 0.0)

    @contextmanager
    def overtime(self) -> Iterator[tuple[float, float]]:
        """For work that the grader chooses to add, such as a longer look. Its time is not held against the student.

        Yields the seconds of CPU and of wall time that are left for such work in this test. It must stop by then.
        If the code breaks a limit all the same, the test is run again, and this yields no time at all.
        """
        if not self.offers_overtime:
            yield 0.0, 0.0
            return
        self.had_overtime = True
        self._watchdog.stretch = 1 + _OVERTIME_ALLOWED
        started, cpu_before = time.monotonic(), self.run(sampling.cpu_time, returns=float)
        yield (
            _OVERTIME_OFFERED * self._limits.cpu_seconds - self._overtime_cpu,
            _OVERTIME_OFFERED * self._limits.wall_limit - self._overtime_wall,
        )
        # This is the student's word, so it is believed only up to what is allowed.
        used = max(0.0, self.run(sampling.cpu_time, returns=float) - cpu_before)
        self._overtime_cpu = min(self._overtime_cpu + used, _OVERTIME_ALLOWED * self._limits.cpu_seconds)
        self._overtime_wall += time.monotonic() - started

    def settle(self, seconds: float) -> bool:
        """For a test that is already lost: fixes what it has used, so that later work cannot change its result.

        The process then gets that many further `seconds` of CPU. False if it is already over a limit.
        """
        cpu_seconds, memory_kib = self.run(own_usage, returns=tuple[float, int])
        # This is the student's word, but all that it could change is which reason is given for no points.
        usage = Usage(None, max(cpu_seconds - self._overtime_cpu, 0.0), max(memory_kib, 0))
        if self._watchdog.broken or self._limit_broken_by(usage):
            return False
        self._settled, self.wall_seconds = usage, time.monotonic() - self._started
        self._watchdog.deadline = cpu_seconds + seconds, self._watchdog.waited() + 4 * seconds
        return True

    def begin_trial(self, seeds: Seeds, seconds: float) -> None:
        """Begins a test that shares this process with others. It gets `seconds` of CPU, unless its limit is lower."""
        self._seeds, self._started = seeds, time.monotonic()
        self._overtime_cpu = self._overtime_wall = 0.0
        self._wall_before = self._watchdog.waited()
        cpu_seconds, wall_seconds = min(seconds, self._limits.cpu_seconds), min(2 * seconds, self._limits.wall_limit)
        self._watchdog.deadline = self._cpu_before + cpu_seconds, self._wall_before + wall_seconds

    def end_trial(self) -> Usage | None:
        """What that test used, or None if it was too much. The process lives on."""
        cpu_seconds, memory_kib = self.run(own_usage, returns=tuple[float, int])
        # This is the student's word, so it cannot move the next deadline further than this trial's.
        assert self._watchdog.deadline
        if self._watchdog.broken or not self._cpu_before <= cpu_seconds <= self._watchdog.deadline[0]:
            return None
        usage = Usage(None, max(cpu_seconds - self._cpu_before - self._overtime_cpu, 0.0), max(memory_kib, 0))
        self._cpu_before, self.wall_seconds = cpu_seconds, time.monotonic() - self._started
        return None if self._limit_broken_by(usage) else usage

    @property
    def ran_out_of_time(self) -> bool:
        return self._watchdog.broken in ("cpu", "wall")

    def finish(self) -> Usage:
        """Ends the process, and says what it used."""
        if self._usage is None:
            self._watchdog.stop()
            if not self._settled:
                self.wall_seconds = time.monotonic() - self._started
            usage = self._process.end()
            self._usage = self._settled or replace(usage, cpu_seconds=max(0.0, usage.cpu_seconds - self._overtime_cpu))
            self._process.channel.close()
        return self._usage

    def broken_limit(self) -> Limit | None:
        usage = self.finish()
        return None if self._settled else self._limit_broken_by(usage) or self._watchdog.broken

    def _limit_broken_by(self, usage: Usage) -> Limit | None:
        if not usage.cpu_seconds <= self._limits.cpu_seconds:
            return "cpu"
        return "memory" if usage.memory_kib > self._limits.memory_mb * 1024 else None

    def _converse(self, request: bytes, answer: Callable[[Any], Any] | None) -> wire.Returned | wire.Raised:
        channel = self._process.channel
        self._watchdog.waiting = True
        try:
            while True:
                channel.send(request)
                message = wire.decode(channel.receive(wire.MAX_EVIDENCE_BYTES))
                if not isinstance(message, wire.Asked):
                    return message
                if answer is None:
                    raise wire.BadEvidence("a message is out of turn")
                request = pickle.dumps(answer(message.question))
        finally:
            self._watchdog.waiting = False


@contextmanager
def called_with(flags: Mapping[str, Any]) -> Iterator[None]:
    """Adds to a failure the flags that `main` was given, so that the student can try them."""
    try:
        yield
    except Failure as failure:
        failure.message += f"\nCalled with {' '.join(command_line(flags))}"
        raise
