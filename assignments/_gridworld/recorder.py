"""Calls a gridworld assignment's `main`. The gridworld is the student's own class, so it is watched, not replaced."""

import copy
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from grader.api import seed_everything

_MAX_LOGGED = 100_000


def solve(program: Any, flags: dict[str, Any], seed: int) -> Any:
    """The result of `main`. Calls with the same `seed` get the same random numbers."""
    seed_everything(seed)
    program.reload()  # the course calls `main` once in a process, so a file may keep its tables in globals
    return program.main(flags)


def sample(program: Any, flags: dict[str, Any]) -> list[Any]:
    """The result of `main`, and for each of its steps a row: state, action, reward, next state and thread."""
    program.reload()
    log: list[Any] = []
    with _watching(_gridworlds(program), log):
        returned = program.main(flags)
    try:
        rows = np.array(log, np.float64).reshape(-1, 5)
    except (TypeError, ValueError):
        rows = _rows_of_arrays(log)
    return [returned, rows[:_MAX_LOGGED]]


def _rows_of_arrays(log: list[Any]) -> Any:
    """A `step` that was rewritten for arrays makes many steps in a call."""
    try:
        calls = [np.column_stack(np.broadcast_arrays(*log[start : start + 5])) for start in range(0, len(log), 5)]
        return np.concatenate(calls).astype(np.float64).reshape(-1, 5)
    except (TypeError, ValueError):
        return np.empty((0, 5))


def _gridworlds(program: Any) -> list[type]:
    """Every class of that name in the student's files, and its subclasses."""
    modules = [program.module, *list(sys.modules.values())]
    own = [each for each in modules if str(vars(each).get("__file__") if each else "").startswith(str(program.folder))]
    found = {world for module in own if isinstance(world := vars(module).get("GridWorld"), type)}
    return [each for world in found for each in (world, *world.__subclasses__())]


@contextmanager
def _watching(classes: list[type], log: list[Any]) -> Iterator[None]:
    originals = {each: step for each in classes if inspect.isfunction(step := inspect.getattr_static(each, "step", 0))}
    last_logged: dict[int, Any] = {}  # by thread
    for each, step in originals.items():
        each.step = _logged(step, log, last_logged)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        for each, step in originals.items():
            each.step = step  # type: ignore[attr-defined]


def _logged(original: Callable[..., Any], log: list[Any], last_logged: dict[int, Any]) -> Callable[..., Any]:
    signature = inspect.signature(original)

    @functools.wraps(original)
    def step(*arguments: Any, **keywords: Any) -> Any:
        pair = (signature.bind(*arguments, **keywords).args if keywords else arguments)[1:3]
        if np.ndarray in map(type, pair):
            pair = copy.deepcopy(pair)
        thread = threading.get_ident()
        before = last_logged.get(thread)
        outcome = original(*arguments, **keywords)
        # If this thread has logged a step meanwhile, a subclass's `step` has called its parent's.
        if last_logged.get(thread) is before and len(log) < 5 * _MAX_LOGGED:
            result = tuple(outcome[:2]) if isinstance(outcome, tuple | list) else ()
            if np.ndarray in map(type, result):
                result = copy.deepcopy(result)
            if len(row := (*pair, *result, thread)) == 5:
                last_logged[thread] = row
                log.extend(row)  # in one call, which no other thread can interrupt
        return outcome

    return step
