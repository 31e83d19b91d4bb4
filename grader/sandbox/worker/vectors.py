"""Student code may start no process, so Gymnasium's asynchronous vector environment runs in this one."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

Env = gymnasium.Env[Any, Any]


def run_vectors_in_process() -> None:
    """Changes the class itself, to reach it however and whenever it was imported. Only for a student's process."""
    AsyncVectorEnv.__new__ = staticmethod(_new)  # type: ignore[assignment]


def _new(cls: type, *arguments: Any, **keywords: Any) -> "InProcessVectorEnv":
    return InProcessVectorEnv(*arguments, **keywords)


class InProcessVectorEnv(SyncVectorEnv):
    """Takes the arguments of `AsyncVectorEnv`, and has its methods."""

    def __init__(
        self,
        env_fns: Sequence[Callable[[], Env]],
        shared_memory: bool = True,
        copy: bool = True,
        context: str | None = None,
        daemon: bool = True,
        worker: Any = None,
        *,
        max_concurrency: int | None = None,
        **others: Any,
    ) -> None:
        super().__init__([lambda env=env: env for env in _separate(env_fns)], copy=copy, **others)
        self._pending: Any = None

    def reset_async(self, seed: Any = None, options: dict[str, Any] | None = None) -> None:
        self._pending = self.reset(seed=seed, options=options)

    def step_async(self, actions: Any) -> None:
        self._pending = self.step(actions)

    def call_async(self, name: str, *arguments: Any, **keywords: Any) -> None:
        self._pending = self.call(name, *arguments, **keywords)

    def _wait(self, timeout: float | None = None) -> Any:
        return self._pending

    reset_wait = step_wait = call_wait = _wait


def _separate(env_fns: Sequence[Callable[[], Env]]) -> list[Env]:
    """Functions that give one and the same environment would each have had their own in another process."""
    envs = [make() for make in env_fns]
    cores = [id(env.unwrapped) for env in envs]
    return [copy.deepcopy(env) if cores.count(core) > 1 else env for env, core in zip(envs, cores, strict=True)]
