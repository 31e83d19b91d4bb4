"""Calls a student's random function many times, inside the student's process."""

import copy
import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

_SEEDERS = (np.random, "seed"), (np.random, "default_rng"), (np.random, "RandomState"), (random, "seed")


def draw(program: Any, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any], count: int) -> list[Any]:
    """Each call gets its own copy of the arguments, except that a generator among them runs on."""
    function = program.attribute(name)
    shared = {id(value): value for value in (*arguments, *keywords.values()) if isinstance(value, np.random.Generator)}
    results = []
    for _ in range(count):
        memo = dict(shared)
        positional = [copy.deepcopy(value, memo) for value in arguments]
        result = function(*positional, **{key: copy.deepcopy(value, memo) for key, value in keywords.items()})
        # The function may hand out the same buffer every time.
        results.append(copy.deepcopy(result) if isinstance(result, list | dict | np.ndarray) else result)
    return results


def reseeds(program: Any, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    """Whether further calls give a generator a seed."""
    from unittest import mock

    for module, seeder in _SEEDERS:  # one at a time, since they rely on each other
        with mock.patch.object(module, seeder, wraps=getattr(module, seeder)) as spy, suppress(TypeError):
            draw(program, name, arguments, keywords, 1)
        if any(seed is not None for call in spy.call_args_list for seed in (*call.args, *call.kwargs.values())):
            return True
    return False
