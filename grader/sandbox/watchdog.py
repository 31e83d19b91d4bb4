"""Watches one student process from a thread, and kills it at the first limit that it breaks."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from grader.assignment.spec import Limits
from grader.sandbox.launch import Process
from grader.sandbox.worker.protocol import SCRATCH_ENTRIES

if TYPE_CHECKING:
    import psutil

Limit = Literal["cpu", "wall", "memory", "threads", "scratch"]
_INTERVAL = 0.05
_LAST_WORDS = 0.5  # seconds for a process that is out of time to say where it is


def kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


class Watchdog(threading.Thread):
    def __init__(self, process: Process, limits: Limits) -> None:
        super().__init__(daemon=True)
        self.broken: Limit | None = None
        self.waiting = True  # False while the judge thinks, which is not the student's time
        self.stretch = 1.0  # of the time limits, for a test that has overtime
        self.deadline: tuple[float, float] | None = None  # seconds of CPU and of wall time, in place of the limits
        self._process = process
        self._limits = limits
        self._waited = 0.0
        self._judge_queued_before: float | None = None
        self._done = threading.Event()

    def stop(self) -> None:
        self._done.set()
        self.join()

    def waited(self) -> float:
        """The seconds that count against the wall-clock limit."""
        if not self._waited:
            return 0.0
        queued = _queued_seconds(self._process.pid)
        if self._judge_queued_before is not None:  # while the judge waits for a core, so do the steps that it hosts
            queued += max(_queued_seconds(os.getpid()) - self._judge_queued_before, 0.0)
        return max(self._waited - queued, 0.0)

    def run(self) -> None:
        last = time.monotonic()
        if not self._process.uncapped_scratch:  # then nothing urgent is left to us: the kernel bounds memory too
            self._done.wait(2 * _INTERVAL)
        while not self._done.wait(_INTERVAL):
            import psutil  # most tests end before the first look

            if self._judge_queued_before is None:
                self._judge_queued_before = _queued_seconds(os.getpid())
            now = time.monotonic()
            # A long gap means that the grader itself was suspended or starved.
            self._waited += min(now - last, 4 * _INTERVAL) * self.waiting
            last = now
            with suppress(psutil.Error):
                self.broken = self._broken_limit(psutil.Process(self._process.pid))
            if self.broken in ("cpu", "wall") and sys.platform != "win32":
                with suppress(OSError):
                    os.kill(self._process.pid, signal.SIGUSR1)
                    self._done.wait(_LAST_WORDS)
            if self.broken:
                kill_tree(self._process.pid)
                return

    def _broken_limit(self, process: "psutil.Process") -> Limit | None:
        stretched = self.stretch * self._limits.cpu_seconds, self.stretch * self._limits.wall_limit
        cpu_limit, wall_limit = self.deadline or stretched
        with process.oneshot():
            if sum(process.cpu_times()[:2]) > cpu_limit:
                return "cpu"
            if process.memory_info().rss > self._limits.memory_mb * 2**20:
                return "memory"
            if process.num_threads() > self._limits.threads:
                return "threads"
        if self._waited > wall_limit and self.waited() > wall_limit:
            return "wall"
        scratch = self._process.uncapped_scratch
        if scratch and _overfull(scratch, process.pid, self._limits.scratch_mb):
            return "scratch"
        return None


def _queued_seconds(pid: int) -> float:
    """How long the process's busiest thread has waited for a core. A busy machine is not the student's fault."""
    with suppress(OSError):
        delays = [int(path.read_text().split()[1]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
        return max(delays, default=0) / 1e9
    return 0.0


def _overfull(scratch: Path, pid: int, megabytes: int) -> bool:
    size, entries, folders = _deleted_bytes(pid), 0, [str(scratch)]
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                entries += 1
                size += entry.stat(follow_symlinks=False).st_size
                if entries > SCRATCH_ENTRIES or size > megabytes << 20:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
        except OSError:
            return True  # locked or nested so that it cannot be measured
    return size > megabytes << 20


def _deleted_bytes(pid: int) -> int:
    """Files that were deleted but are still open take up space too."""
    sizes = {}
    with suppress(OSError):
        for descriptor in os.scandir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                if (status := descriptor.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
