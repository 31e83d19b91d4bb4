"""Calls a student's random function many times, inside the student's process."""

import copy
import random
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

_SEEDERS = (np.random, "seed"), (np.random, "default_rng"), (np.random, "RandomState"), (random, "seed")
_UNCHANGEABLE = {int, float, bool, str, type(None)}
_LOOKS_AT_THE_CLOCK = 32

Callee = str | Callable[..., Any]  # the name of a function, or a method of an object


def draw(program: Any, name: Callee, arguments: Sequence[Any], keywords: Mapping[str, Any], count: int) -> list[Any]:
    """Each call gets its own copy of the arguments, except that a generator among them runs on."""
    function = program.attribute(name) if isinstance(name, str) else name
    copiers = [_copier(value) for value in arguments]
    keyword_copiers = {key: _copier(value) for key, value in keywords.items()}
    call = function
    if copiers or keyword_copiers:

        def call() -> Any:
            memo: dict[int, Any] = {}
            positional = [copier(memo) for copier in copiers]
            return function(*positional, **{key: copier(memo) for key, copier in keyword_copiers.items()})

    results = []
    for _ in range(count):
        result = call()
        results.append(result if type(result) in _UNCHANGEABLE else snapshot(result))
    return results


def draw_more(
    program: Any,
    name: Callee,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
    count: int,
    time_left: tuple[float, float],
) -> list[Any]:
    """Up to `count` further results, as many as fit into the seconds of CPU and of wall time that are left."""
    # A generator arrives in the state that it had for the first draws, and would give them again.
    arguments = [_renewed(value) for value in arguments]
    keywords = {key: _renewed(value) for key, value in keywords.items()}
    cpu_end, wall_end = time.process_time() + time_left[0], time.monotonic() + time_left[1]
    portion = max(count // _LOOKS_AT_THE_CLOCK, 1)
    results: list[Any] = []
    while len(results) < count and time.process_time() < cpu_end and time.monotonic() < wall_end:
        results += draw(program, name, arguments, keywords, min(portion, count - len(results)))
    return results


def cpu_time(program: Any) -> float:
    return time.process_time()


def reseeds(program: Any, name: Callee, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    """Whether further calls give a generator a seed."""
    from unittest import mock

    for module, seeder in _SEEDERS:  # one at a time, since they rely on each other
        with mock.patch.object(module, seeder, wraps=getattr(module, seeder)) as spy, suppress(TypeError):
            draw(program, name, arguments, keywords, 1)
        if any(seed is not None for call in spy.call_args_list for seed in (*call.args, *call.kwargs.values())):
            return True
    return False


def _copier(value: Any) -> Callable[[dict[int, Any]], Any]:
    """`deepcopy` takes longer than most random functions do, so it is left out where it is not needed."""
    if type(value) in _UNCHANGEABLE or isinstance(value, np.random.Generator):
        return lambda memo: value
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return lambda memo: value.copy(order="K")
    if type(value) is list and all(type(item) in _UNCHANGEABLE for item in value):
        return lambda memo: value.copy()
    return lambda memo: copy.deepcopy(value, memo)


def snapshot(result: Any) -> Any:
    """The function may hand out the same buffer every time."""
    if isinstance(result, np.integer):
        return int(result)  # much faster to send
    return copy.deepcopy(result) if isinstance(result, list | dict | np.ndarray) else result


def _renewed(value: Any) -> Any:
    return np.random.default_rng() if isinstance(value, np.random.Generator) else value
