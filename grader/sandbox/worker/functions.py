"""Calls a student's function that gets an environment and runs the loop. It runs in the student's process."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium

_NAMED = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
_global_envs: list[object] = []  # all that were ever replaced. A default argument may still hold one


def call_with_env(
    program: Any, env: Any, name: str, arguments: Mapping[str, Any], view: Callable[[Any], Any] | None
) -> Any:
    function = program.attribute(name)
    env = view(env) if view else env
    _replace_global_envs(vars(program.module), env)
    return function(**_under_own_names(function, {"env": env, **arguments}))


def _replace_global_envs(namespace: dict[str, Any], env: Any) -> None:
    """In a notebook the argument is the global `env`, so helpers that use that one are right there."""
    namespace.setdefault("env", env)
    for name, value in list(namespace.items()):
        if isinstance(value, gymnasium.Env) and value is not env:
            _global_envs.append(value)
            namespace[name] = env
    for replaced in _global_envs:
        vars(replaced).update(reset=env.reset, step=env.step)


def _under_own_names(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """An argument whose name the function lacks goes to its first parameter that is left, as it would by position."""
    parameters = inspect.signature(function).parameters
    names = [name for name, parameter in parameters.items() if parameter.kind in _NAMED]
    left = (name for name in names if name not in arguments)
    return {name if name in names else next(left, name): value for name, value in arguments.items()}
