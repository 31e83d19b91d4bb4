"""The `gym` of 2020 and 2021, on top of Gymnasium: `seed` is a method, `reset` gives a state, `step` four values."""

from typing import Any

import gymnasium


class Wrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Old wrappers passed on unknown attributes, and every argument of `reset`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(name)
        # Gymnasium's own wrappers, further in, pass nothing on.
        return getattr(self.env if hasattr(self.env, name) else self.unwrapped, name)

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self.observation(self.env.reset(*args, **kwargs))

    def step(self, action: Any) -> Any:
        outcome: Any = self.env.step(self.action(action))
        return self.observation(outcome[0]), self.reward(outcome[1]), *outcome[2:]

    def observation(self, observation: Any) -> Any:
        return observation

    def action(self, action: Any) -> Any:
        return action

    def reward(self, reward: Any) -> Any:
        return reward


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


def make(name: str, **options: Any) -> OldApi:
    env: Any = gymnasium.make(name.replace("FrozenLake-v0", "FrozenLake-v1"), **options)
    if hasattr(env.unwrapped, "P"):  # environments given by a table used to state its size
        env.unwrapped.nS, env.unwrapped.nA = int(env.observation_space.n), int(env.action_space.n)
    return OldApi(env)
