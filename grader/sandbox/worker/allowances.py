"""Makes ordinary Python work where grading has no display, no shared memory and a strict kernel.

Where right code cannot work, the refusal gets a class of its own, so that the judge withholds the grade.
"""

import errno
import functools
import os
import shutil
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

Patch = Callable[[Any], None]


class NoNewProcess(PermissionError):
    stopped_multiprocessing = False  # kept here, since the code may catch the error and go on without its results


class NoSystemFigures(PermissionError):
    pass


def make_allowances() -> None:
    os.rename = _also_between_folders(os.rename)
    os.replace = _also_between_folders(os.replace)
    if sys.platform == "linux":
        os.utime = _only_if_it_exists(os.utime)
        os.truncate = _truncate
        _ignore_refused_limits()
    if sys.platform != "win32":
        os.fork = _refused_as(NoNewProcess, os.fork)
    when_imported("matplotlib", _ignore_backend)
    when_imported("matplotlib.pyplot", _draw_off_screen)
    when_imported("multiprocessing", _use_thread_locks)
    when_imported("multiprocessing.heap", _share_in_own_folder)
    when_imported("multiprocessing.process", _mark_refused_process)
    when_imported("multiprocessing.shared_memory", _mark_refused_memory)
    when_imported("subprocess", _mark_refused_program)
    when_imported("psutil._common", _mark_refused_figures)
    when_imported("mimetypes", _use_built_in_types)


def when_imported(name: str, patch: Patch) -> None:
    if name in sys.modules:
        patch(sys.modules[name])
        return
    if _patcher not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _patcher)
    _patcher.patches.setdefault(name, []).append(patch)


class _Patcher:
    def __init__(self) -> None:
        self.patches: dict[str, list[Patch]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.patches else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                for patch in self.patches[name]:
                    patch(module)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


_patcher = _Patcher()


def _ignore_backend(matplotlib: Any) -> None:
    matplotlib.use = lambda backend, *args, **kwargs: None


def _draw_off_screen(pyplot: Any) -> None:
    """pyplot calls this function too, for a backend that is named in `rcParams` or in the environment."""
    switch = pyplot.switch_backend
    pyplot.switch_backend = lambda newbackend: switch("agg")


def _use_thread_locks(multiprocessing: Any) -> None:
    """Its own locks live in /dev/shm, and even its ThreadPool makes some. With one process, these do the same."""

    def maker(name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: getattr(threading, name)(*args, **kwargs)

    for name in ("Lock", "RLock", "Semaphore", "BoundedSemaphore", "Condition", "Event", "Barrier"):
        setattr(multiprocessing, name, maker(name))
        setattr(multiprocessing.context.BaseContext, name, staticmethod(maker(name)))


def _share_in_own_folder(heap: Any) -> None:
    """`multiprocessing.Value` and `Array` would lie in /dev/shm."""
    heap.Arena._dir_candidates = []


def _use_built_in_types(mimetypes: Any) -> None:
    mimetypes.knownfiles.clear()


def _ignore_refused_limits() -> None:
    """The guards let no limit change. Code that sets one, as to cap its own memory, runs as well without."""
    import resource

    set_limit = resource.setrlimit

    def set_if_allowed(kind: int, limits: tuple[int, int], /) -> None:
        try:
            set_limit(kind, limits)
        except ValueError:  # which is how it reports a refusal
            ceiling = resource.getrlimit(kind)[1]
            if ceiling != resource.RLIM_INFINITY and not all(0 <= each <= ceiling for each in limits):
                raise  # as anywhere, for code that asks for more than it may have

    resource.setrlimit = set_if_allowed


def _refused_as(kind: type[PermissionError], function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def marked(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except PermissionError as error:
            raise kind(*error.args) from None

    return marked


def _mark_refused_process(process: Any) -> None:
    start = process.BaseProcess.start

    def marked(self: Any) -> None:
        try:
            start(self)
        except Exception as error:  # a fork server fails sooner, on pickling the locks that we put in
            NoNewProcess.stopped_multiprocessing = True
            raise NoNewProcess(errno.EPERM, os.strerror(errno.EPERM)) from error

    process.BaseProcess.start = marked


def _mark_refused_memory(shared_memory: Any) -> None:
    shared_memory.SharedMemory.__init__ = _refused_as(NoNewProcess, shared_memory.SharedMemory.__init__)


def _mark_refused_program(subprocess: Any) -> None:
    subprocess.Popen.__init__ = _refused_as(NoNewProcess, subprocess.Popen.__init__)


def _mark_refused_figures(psutil_common: Any) -> None:
    """psutil reads /proc through this module."""
    psutil_common.open = _refused_as(NoSystemFigures, open)


def _only_if_it_exists(utime: Callable[..., None]) -> Callable[..., None]:
    """The guards let this call succeed without doing anything, and `Path.touch` would then make no file."""

    def checked(path: Any, *arguments: Any, **keywords: Any) -> None:
        os.stat(path, dir_fd=keywords.get("dir_fd"), follow_symlinks=keywords.get("follow_symlinks", True))
        utime(path, *arguments, **keywords)

    return checked


def _truncate(path: Any, length: int) -> None:
    """The guards allow this only for a file that is open for writing."""
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _also_between_folders(rename: Callable[..., None]) -> Callable[..., None]:
    """The first version of Landlock, as in Ubuntu 22.04, lets nothing be moved to another folder. So it is copied."""

    @functools.wraps(rename)
    def rename_or_copy(src: Any, dst: Any, **folders: int | None) -> None:
        try:
            rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(folders.values()):
                raise
            beside = f"{os.fsdecode(dst).rstrip(os.sep)}.moving"
            if os.path.isdir(src) and not os.path.islink(src):
                shutil.copytree(src, beside, symlinks=True)
                rename(beside, dst)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, beside, follow_symlinks=False)
                rename(beside, dst)
                os.unlink(src)

    return rename_or_copy
