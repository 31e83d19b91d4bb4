"""Times whole commands, with every process that they start."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float  # all its processes together, if they were watched
    printed: str


def cost(*command, cwd=None, codes=(0,), watch_memory=False, **environment):
    before, started, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    environment = os.environ | {"RLGRADE_SECRET": "benchmark", "OPENBLAS_NUM_THREADS": "1"} | environment
    program = command[0] if os.path.isabs(command[0]) else BIN / command[0]
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [program, *map(str, command[1:])], cwd=cwd, env=environment, stdout=output, stderr=output
        )
        while watch_memory and process.poll() is None:
            peak = max(peak, _resident(psutil.Process(process.pid)))
            time.sleep(0.25)
        process.wait()
        wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        output.seek(0)
        printed = output.read()
    if process.returncode not in codes:
        sys.exit(f"{command} exited with {process.returncode}:\n{printed}")
    return Cost(sum(after[:2]) - sum(before[:2]), wall, peak / 2**20, printed)


def medians(*measures, rounds=5):
    """The measures take turns, so that a busy machine slows them all."""
    runs = [[measure() for measure in measures] for _ in range(rounds)]
    return [
        Cost(*(statistics.median(run[at] for run in own) for at in range(3)), own[-1].printed)
        for own in zip(*runs, strict=True)
    ]


def _resident(process):
    total = 0
    for each in [process, *process.children(recursive=True)]:
        try:
            total += each.memory_info().rss
        except psutil.Error:
            continue
    return total
