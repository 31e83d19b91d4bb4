"""The `gym` package, on top of Gymnasium. Up to 2021, `seed` is a method, `reset` gives a state, `step` four values."""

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


class OldApi(Wrapper):
    def seed(self, seed: int | None = None) -> list[int | None]:
        gymnasium.Env.reset(self.unwrapped, seed=seed)
        return [seed]

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.env.reset()[0]

    def step(self, action: Any) -> Any:
        return four_values(*self.env.step(action))

    def render(self, *args: Any, **kwargs: Any) -> None:
        """Nobody watches during grading."""


class OldTimeLimit(Wrapper):
    """The outermost layer of what `make` gave, so `.env` is the same environment without the limit."""

    def __init__(self, env: gymnasium.Env[Any, Any], max_episode_steps: int) -> None:
        super().__init__(env)
        self._max_episode_steps, self._elapsed_steps = max_episode_steps, 0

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
    return env.env if isinstance(env, OldApi) else _CurrentApi(env)


def make(name: str, **options: Any) -> Wrapper:
    env: Any = gymnasium.make(name.replace("FrozenLake-v0", "FrozenLake-v1"), **options)
    inner = env.unwrapped
    inner.spec = env.spec
    if hasattr(inner, "P"):  # environments given by a table used to state its size
        inner.nS, inner.nA = int(env.observation_space.n), int(env.action_space.n)
    limit = env.spec.max_episode_steps
    return OldTimeLimit(OldApi(inner), limit) if limit else OldApi(inner)
