"""Calls a gridworld assignment's `main`. The gridworld is the student's own class, so it is watched, not replaced."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from grader.sandbox.worker.seeding import seed_everything

_MAX_LOGGED = 100_000


def solve(program: Any, flags: dict[str, Any], seed: int) -> Any:
    """The result of `main`. Calls with the same `seed` get the same random numbers."""
    seed_everything(seed)
    _restart(program)
    return program.main(flags)


def sample(program: Any, flags: dict[str, Any]) -> list[Any]:
    """The result of `main`, and a row of state, action, reward and next state for each of its steps."""
    _restart(program)
    log: list[Any] = []
    with _watching(getattr(program.module, "GridWorld", None), log):
        returned = program.main(flags)
    try:
        # A `step` that was rewritten for arrays makes many steps in a call.
        rows = np.moveaxis(np.array([(*pair, *outcome[:2]) for pair, outcome in log], np.float64), 1, -1).reshape(-1, 4)
    except (TypeError, ValueError, LookupError):
        rows = np.empty((0, 4))
    return [returned, rows[:_MAX_LOGGED]]


def _restart(program: Any) -> None:
    """The course calls `main` once in a process, so a file may keep its tables in globals."""
    exec(_compiled(program.module.__file__), vars(program.module))


@functools.cache
def _compiled(path: str) -> CodeType:
    return compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)


@contextmanager
def _watching(world: Any, log: list[Any]) -> Iterator[None]:
    classes = [world, *world.__subclasses__()] if isinstance(world, type) else []
    originals = {each: step for each in classes if inspect.isfunction(step := inspect.getattr_static(each, "step", 0))}
    for each, step in originals.items():
        each.step = _logged(step, log)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        for each, step in originals.items():
            each.step = step  # type: ignore[attr-defined]


def _logged(step: Callable[..., Any], log: list[Any]) -> Callable[..., Any]:
    signature = inspect.signature(step)

    @functools.wraps(step)
    def logged(*arguments: Any, **keywords: Any) -> Any:
        pair = _snapshot((signature.bind(*arguments, **keywords).args if keywords else arguments)[1:3])
        before = len(log)
        outcome = step(*arguments, **keywords)
        # If the log grew, a subclass's `step` has called its parent's.
        if len(log) == before < _MAX_LOGGED:
            log.append((pair, _snapshot(outcome) if isinstance(outcome, tuple | list) else outcome))
        return outcome

    return logged


def _snapshot(values: Any) -> list[Any]:
    return [value.copy() if type(value) is np.ndarray else value for value in values]
