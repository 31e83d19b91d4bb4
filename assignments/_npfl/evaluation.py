"""The course's `EvaluationEnv`. `reach_threshold` finds it here by its name."""

from typing import Any

import gymnasium

from _old_gym.api import OldApi, current_api, four_values
from _old_gym.forwarding import forward_attributes
from _old_gym.settings import old_gym
from grader.api import EvaluationEnv as PlainEvaluationEnv

Env = gymnasium.Env[Any, Any]

forward_attributes()


class CurrentEvaluationEnv(PlainEvaluationEnv):
    """The private names are the course's, because students' files read them."""

    def __init__(
        self,
        env: Env,
        seed: int | None = None,
        render_each: int = 0,
        evaluate_for: int = 100,
        report_each: int = 10,
    ) -> None:
        super().__init__(env, seed, evaluate_for=evaluate_for, report_each=report_each)
        self._render_each = render_each
        self._report_verbose = False

    @property
    def unwrapped(self) -> Env:
        # In the course the binning is a wrapper. Our fast environments have it built in.
        inner = self.env.unwrapped
        unbinned: Env = getattr(inner, "unbinned", inner)
        return unbinned


class OldEvaluationEnv(CurrentEvaluationEnv):
    """Up to 2021, `reset` gave the state alone and `step` gave four values."""

    def __init__(self, env: Env, *args: Any, **kwargs: Any) -> None:
        super().__init__(current_api(env), *args, **kwargs)
        self.env = env

    @classmethod
    def around(cls, env: Env, seed: int, evaluate_for: int) -> PlainEvaluationEnv:
        return super().around(OldApi(env), seed, evaluate_for)

    @property
    def unwrapped(self) -> Env:
        inner = self.env.unwrapped
        return OldApi(inner.unbinned) if hasattr(inner, "unbinned") else inner

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return super().reset(*args, **kwargs)[0]

    def step(self, action: Any) -> Any:
        return four_values(*CurrentEvaluationEnv.step(self, action))


EvaluationEnv = OldEvaluationEnv if old_gym else CurrentEvaluationEnv
