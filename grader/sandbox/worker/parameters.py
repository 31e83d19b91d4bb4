"""Passes arguments to a function or class whose parameters the student may have renamed."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

_NAMED = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY


def under_own_names(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """An argument whose name the function lacks goes to its first parameter that is left, as it would by position."""
    parameters = inspect.signature(function).parameters
    names = [name for name, parameter in parameters.items() if parameter.kind in _NAMED]
    left = (name for name in names if name not in arguments)
    return {name if name in names else next(left, name): value for name, value in arguments.items()}


def construct(cls: Callable[..., Any], settings: Mapping[str, Any]) -> Any:
    try:
        inspect.signature(cls).bind(**settings)
    except TypeError:  # only then, since a class may collect its settings in **keywords
        settings = under_own_names(cls, settings)
    return cls(**settings)
