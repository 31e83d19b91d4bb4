"""Student processes started afresh: slower and unconfined, but they work on macOS and Windows too."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from grader.sandbox.launch import WORKER_COMMAND, worker_environment
from grader.sandbox.watchdog import kill_tree
from grader.sandbox.wire import Channel
from grader.sandbox.worker.protocol import Usage

# In a virtual environment on Windows, python.exe only starts the real Python as a second process.
_BEHIND_A_LAUNCHER = sys.platform == "win32" and sys.prefix != sys.base_prefix


class SpawnedProcess:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="rlgrade-", ignore_cleanup_errors=True)
        self.uncapped_scratch: Path | None = Path(self._folder.name)
        command, environment = WORKER_COMMAND, worker_environment()
        if _BEHIND_A_LAUNCHER:
            # The limits must be watched on Python itself. This is how `multiprocessing` goes past the launcher.
            command = [vars(sys)["_base_executable"], *command[1:]]
            environment["__PYVENV_LAUNCHER__"] = sys.executable
        self._process = subprocess.Popen(
            command,
            cwd=self._folder.name,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._process.stdout and self._process.stdin
        self.pid = self._process.pid
        self.channel = Channel(self._process.stdout, self._process.stdin)

    def end(self) -> Usage:
        cpu_seconds, memory = 0.0, 0
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            cpu_seconds, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
        kill_tree(self.pid)
        exit_code = self._process.wait()
        self._folder.cleanup()
        return Usage(exit_code, cpu_seconds, memory >> 10)
