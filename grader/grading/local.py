"""Runs jobs on this machine: in this process, or in a pool of judges."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from grader.grading.job import Job, Outcome, run_job
from grader.sandbox.launcher import Launcher, Sandbox

Key = TypeVar("Key")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(jobs: Iterable[tuple[Key, Job]], sandbox: Sandbox, processes: int) -> Iterator[tuple[Key, list[Outcome]]]:
    """Yields outcomes as they finish."""
    if processes == 1:
        with closing(Launcher(sandbox)) as launcher:
            yield from ((key, run_job(job, launcher)) for key, job in jobs)
        return
    from grader.grading.pool import run_in_pool  # a quick check does without multiprocessing

    yield from run_in_pool(jobs, sandbox, processes)
