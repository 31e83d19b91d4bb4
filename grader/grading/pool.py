"""Runs jobs side by side. Each judging process has its own fork servers, and judges one test at a time."""

import itertools
import multiprocessing
import multiprocessing.util
import os
import signal
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from grader.grading.job import Job, Outcome, grader_errors, run_job
from grader.sandbox.launch import can_fork
from grader.sandbox.launcher import Launcher, Sandbox

Key = TypeVar("Key")
_launcher: Launcher


def run_in_pool(
    jobs: Iterable[tuple[Key, Job]], sandbox: Sandbox, processes: int
) -> Iterator[tuple[Key, list[Outcome]]]:
    """Takes only a few jobs ahead, so a large class is never in memory at once."""
    waiting = iter(jobs)
    # A judging process can be killed, say for memory, and takes the pool with it. Those jobs run again, each alone.
    while suspects := (yield from _run_until_broken(waiting, sandbox, processes)):
        for key, job in suspects:
            if (yield from _run_until_broken(iter([(key, job)]), sandbox, 1)):
                yield key, grader_errors(job.assignment, job.tests, "The judging process died.")


def _run_until_broken(
    waiting: Iterator[tuple[Key, Job]], sandbox: Sandbox, processes: int
) -> Generator[tuple[Key, list[Outcome]], None, list[tuple[Key, Job]]]:
    """Returns the jobs that were under way if the pool broke."""
    running: dict[Future[list[Outcome]], tuple[Key, Job]] = {}
    with _pool(sandbox, processes) as pool:
        while True:
            for entry in itertools.islice(waiting, 2 * processes - len(running)):
                try:
                    running[pool.submit(_run, entry[1])] = entry
                except BrokenProcessPool:
                    return [*running.values(), entry]
            if not running:
                return []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if isinstance(future.exception(), BrokenProcessPool):
                    return list(running.values())
                yield running.pop(future)[0], future.result()


@contextmanager
def _pool(sandbox: Sandbox, processes: int) -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(processes, context, _start_judging, (sandbox,)) as pool:
        try:
            yield pool
        except BaseException:
            # Otherwise the pool would wait for its running tests, which may take minutes.
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise


def _start_judging(sandbox: Sandbox) -> None:
    global _launcher
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _launcher = Launcher(sandbox)
    multiprocessing.util.Finalize(None, _launcher.close, exitpriority=0)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _run(job: Job) -> list[Outcome]:
    return run_job(job, _launcher)
