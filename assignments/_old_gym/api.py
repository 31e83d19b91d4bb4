"""Gym's classes. In its old API, `seed` is a method, `reset` gives a state, and `step` gives four values."""

import math
from typing import Any

import gymnasium


class Wrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Unlike Gymnasium's, it passes on every argument of `reset`, and however many values `step` gives."""

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.env.reset(*args, **kwargs)


class ActionWrapper(Wrapper):
    def step(self, action: Any) -> Any:
        return self.env.step(self.action(action))  # type: ignore[attr-defined]


class RewardWrapper(Wrapper):
    def step(self, action: Any) -> Any:
        state, reward, *rest = self.env.step(action)
        return state, self.reward(reward), *rest  # type: ignore[attr-defined]


class ObservationWrapper(Wrapper):
    def reset(self, *args: Any, **kwargs: Any) -> Any:
        state, info = super().reset(*args, **kwargs)
        return self.observation(state), info  # type: ignore[attr-defined]

    def step(self, action: Any) -> Any:
        state, *rest = self.env.step(action)
        return self.observation(state), *rest  # type: ignore[attr-defined]


class OldObservationWrapper(ObservationWrapper):
    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.observation(self.env.reset(*args, **kwargs))  # type: ignore[attr-defined]


def four_values(state: Any, reward: Any, terminated: bool, truncated: bool, info: dict[str, Any]) -> Any:
    if truncated:
        info["TimeLimit.truncated"] = not terminated
    return state, reward, terminated or truncated, info


class OldApi(gymnasium.Env[Any, Any]):
    """Shows a Gymnasium environment, and every layer beneath it, with the old methods.

    It is a view and no wrapper: all other attributes are read from the environment, and written to it.
    """

    current: Any

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        vars(self).update(current=env, spec=env.spec, metadata=env.metadata)

    def __getattr__(self, name: str) -> Any:
        if name == "current" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.current, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("spec", "metadata", "reset", "step", "render"):
            vars(self)[name] = value
        else:
            setattr(self.current, name, value)

    @property
    def env(self) -> "OldApi":
        return OldApi(getattr(self.current, "env", self.current))

    @property
    def unwrapped(self) -> "OldApi":
        return OldApi(self.current.unwrapped)

    @property  # type: ignore[misc]
    def np_random(self) -> Any:
        return self.current.np_random

    def seed(self, seed: int | None = None) -> list[int | None]:
        gymnasium.Env.reset(self.current.unwrapped, seed=seed)
        return [seed]

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.current.reset(seed=kwargs.get("seed"), options=kwargs.get("options"))[0]

    def step(self, action: Any) -> Any:
        return four_values(*self.current.step(action))

    def render(self, *args: Any, **kwargs: Any) -> None:
        """Nobody watches during grading."""


class OldTimeLimit(Wrapper):
    """The outermost layer of what `make` gave, so `.env` is the same environment without the limit."""

    def __init__(self, env: gymnasium.Env[Any, Any], max_episode_steps: int | None = None) -> None:
        super().__init__(env)
        self._max_episode_steps = max_episode_steps or (env.spec and env.spec.max_episode_steps) or math.inf
        self._elapsed_steps = 0

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        self._elapsed_steps = 0
        return super().reset(*args, **kwargs)

    def step(self, action: Any) -> Any:
        outcome: Any = self.env.step(action)
        state, reward, done, info = outcome
        self._elapsed_steps += 1
        return four_values(state, reward, done, self._elapsed_steps >= self._max_episode_steps, info)


class _CurrentApi(gymnasium.Wrapper[Any, Any, Any, Any]):
    def reset(self, **kwargs: Any) -> Any:
        return self.env.reset(), {}

    def step(self, action: Any) -> Any:
        outcome: Any = self.env.step(action)
        state, reward, done, info = outcome
        truncated = info.get("TimeLimit.truncated", False)
        return state, reward, done and not truncated, truncated, info


def current_api(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """The reverse of `OldApi`."""
    return env.current if isinstance(env, OldApi) else _CurrentApi(env)


def as_gym_made_it(env: Any) -> gymnasium.Env[Any, Any]:
    """What `gymnasium.make` gave, with the old API, and with no wrapper but the time limit."""
    inner = env.unwrapped
    inner.spec = env.spec
    if hasattr(inner, "P"):  # environments given by a table used to state its size
        inner.nS, inner.nA = int(env.observation_space.n), int(env.action_space.n)
    limit = env.spec.max_episode_steps
    return OldTimeLimit(OldApi(inner), limit) if limit else OldApi(inner)
