"""Runs the same confined jobs on Dask workers. Each job carries its assignment and its files, so no disk is shared."""

import atexit
import functools
import ipaddress
import itertools
import logging
import platform
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import distributed
from distributed.client import ClosedClientError

from grader.assignment.loading import Assignment, find_assignment
from grader.authoring.packing.filling import write_files
from grader.authoring.packing.freezing import freeze
from grader.errors import CannotGrade
from grader.grading.job import Job, Outcome, grader_errors, run_job
from grader.own_code import code_digest
from grader.sandbox.launcher import Launcher, Sandbox
from grader.sandbox.probe import require_confinement
from grader.submission.submission import Submission

Key = TypeVar("Key")
_DECIDING_PACKAGES = "numpy", "gymnasium", "scipy", "hypothesis"
_JOBS_FOR_EACH_WORKER = 4
_one_at_a_time = threading.Lock()  # judging needs the process to itself, however many threads the worker has


@dataclass(frozen=True)
class _PackedAssignment:
    reference: str
    files: tuple[tuple[str, bytes], ...]


@dataclass(frozen=True, repr=False)  # Dask logs a failed task's arguments
class _Parcel:
    assignment: _PackedAssignment
    submission: Submission
    tests: tuple[str, ...]
    secret: str
    leads: bool
    sandbox: Sandbox
    versions: tuple[tuple[str, str], ...]


def is_private(address: str) -> bool:
    """Over plain TCP, anyone on the network could read the secret, or run code as the instructor."""
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        return (
            parts.scheme == "tls"
            or parts.hostname == "localhost"
            or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    return False


def run_on_cluster(
    address: str, jobs: Iterable[tuple[Key, Job]], sandbox: Sandbox, processes: int
) -> Iterator[tuple[Key, list[Outcome]]]:
    """As `run_jobs` does. Dask gives a lost worker's jobs to another."""
    waiting = iter(jobs)
    running: dict[Any, tuple[Key, Job]] = {}
    packed: dict[str, _PackedAssignment] = {}
    with _connect(address) as client:
        finishing = distributed.as_completed(loop=client.loop)
        if not client.nthreads():
            print(f"Waiting for workers to join {address}.", file=sys.stderr)
        while True:
            room = _JOBS_FOR_EACH_WORKER * max(len(client.nthreads()), processes) - len(running)
            for key, job in itertools.islice(waiting, max(room, 0)):
                if job.assignment.name not in packed:
                    packed[job.assignment.name] = _pack(job.assignment)
                assignment = packed[job.assignment.name]
                parcel = _Parcel(
                    assignment, job.submission, job.tests, job.secret, job.leads, Sandbox(sandbox.guards), _versions()
                )
                future = client.submit(_run, parcel, pure=False)
                running[future] = key, job
                finishing.add(future)
            if not running:
                return
            future = next(finishing)
            key, job = running.pop(future)
            yield key, _outcomes(future, job)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a lost scheduler as tracebacks
    try:
        client = distributed.Client(address, set_as_default=False, timeout=10)
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        raise CannotGrade(f"Cannot connect to the scheduler at {address}: {error}") from error
    try:
        with client:
            yield client
    except (CancelledError, ClosedClientError, OSError, RuntimeError, ImportError) as error:
        raise CannotGrade(f"The cluster stopped grading ({error}). Run the same command again to go on.") from error


def _outcomes(future: Any, job: Job) -> list[Outcome]:
    try:
        answer: list[Outcome] | str = future.result()
    except distributed.KilledWorker:
        return grader_errors(job.assignment, job.tests, "Every worker that took this submission died.")
    if isinstance(answer, str):
        raise CannotGrade(answer)
    return answer


def _pack(assignment: Assignment) -> _PackedAssignment:
    frozen = freeze(assignment)
    return _PackedAssignment(frozen.reference, tuple(frozen.files().items()))


@functools.cache
def _versions() -> tuple[tuple[str, str], ...]:
    own = {"rlgrade": code_digest()[:10], "Python": ".".join(platform.python_version_tuple()[:2])}
    return *own.items(), *((name, metadata.version(name)) for name in _DECIDING_PACKAGES)


def _run(parcel: _Parcel) -> list[Outcome] | str:
    """On a worker. Text says why it cannot grade."""
    try:
        for (name, here), (_, there) in zip(_versions(), parcel.versions, strict=False):
            if here != there:
                raise CannotGrade(f"It has {name} {here}, not {there}, so its results could differ.")
        with _one_at_a_time:
            job = Job(_unpacked(parcel.assignment), parcel.submission, parcel.tests, parcel.secret, leads=parcel.leads)
            return run_job(job, _launcher(parcel.sandbox))
    except CannotGrade as error:
        return f"The worker on {platform.node()} cannot grade. {error}"


@functools.cache
def _unpacked(packed: _PackedAssignment) -> Assignment:
    folder = tempfile.TemporaryDirectory(prefix="rlgrade-assignment-")
    atexit.register(folder.cleanup)
    write_files(Path(folder.name), dict(packed.files))
    return find_assignment(f"{folder.name}/{packed.reference}")


@functools.cache
def _launcher(sandbox: Sandbox) -> Launcher:
    require_confinement(sandbox)
    return Launcher(sandbox)
