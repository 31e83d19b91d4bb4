"""Calls a student's function that gets an environment and runs the loop. It runs in the student's process."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium

from grader.sandbox.worker.parameters import under_own_names

_global_envs: list[object] = []  # all that were ever replaced. A default argument may still hold one


def call_with_env(
    program: Any, env: Any, name: str, arguments: Mapping[str, Any], view: Callable[[Any], Any] | None
) -> Any:
    function = program.attribute(name)
    env = view(env) if view else env
    _replace_global_envs(vars(program.module), env)
    return function(**under_own_names(function, {"env": env, **arguments}))


def _replace_global_envs(namespace: dict[str, Any], env: Any) -> None:
    """In a notebook the argument is the global `env`, so helpers that use that one are right there."""
    namespace.setdefault("env", env)
    for name, value in list(namespace.items()):
        if isinstance(value, gymnasium.Env) and value is not env:
            _global_envs.append(value)
            namespace[name] = env
    for replaced in _global_envs:
        vars(replaced).update(reset=env.reset, step=env.step)
