"""Plays a notebook's function `name(env, num_episodes, ...)`, which expects Gym's old interface."""

import inspect
import itertools
from typing import Any

import gymnasium

from _old_gym.api import OldApi
from grader.api import EpisodicRun, Failure, Test, play_function

# Functions that report or plot their progress may not work with fewer episodes than this, or even than the second.
FEWEST_EPISODES, MANY_EPISODES = 100, 1000


class WithOldAttributes(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Old Gym's environments stated their size and their present state."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self._note(nA=int(env.action_space.n))  # type: ignore[attr-defined]
        if isinstance(env.observation_space, gymnasium.spaces.Discrete):
            self._note(nS=int(env.observation_space.n), shape=(4, 12), start_state_index=36)  # as in CliffWalking

    def reset(self, **options: Any) -> Any:
        outcome = self.env.reset(**options)
        self._note(s=outcome[0])
        return outcome

    def step(self, action: Any) -> Any:
        outcome = self.env.step(action)
        self._note(s=outcome[0])
        return outcome

    def _note(self, **attributes: Any) -> None:
        """Also on `env.unwrapped`."""
        vars(self).update(attributes)
        vars(self.env).update(attributes)


def with_old_interface(env: gymnasium.Env[Any, Any]) -> OldApi:
    return OldApi(WithOldAttributes(env))


def _required_parameters(program: Any, name: str) -> list[str]:
    parameters = inspect.signature(program.attribute(name)).parameters.values()
    return [each.name for each in parameters if each.default is each.empty]


def play_old_gym(
    test: Test, name: str, env: Any, episodes: int, arguments: dict[str, Any], **options: Any
) -> EpisodicRun:
    """`arguments` are those after `num_episodes`, and `options` are those of `play_function`."""
    # A student may have made their ε a parameter, and given it no default. Any value will do.
    required = test.student.run(_required_parameters, name, returns=list[str])
    own_epsilon = {each: 0.5 for each in required if each.lower().startswith("eps")}

    crashes = []
    # Some students have moved their notebook to Gymnasium's interface, and some need many episodes.
    for length, view in itertools.product((episodes, MANY_EPISODES), (with_old_interface, WithOldAttributes)):
        given = {"num_episodes": length, **arguments, **own_epsilon}
        try:
            return play_function(test, name, env, given, length="num_episodes", view=view, **options)
        except Failure as failure:
            if failure.verdict != "crashed":
                raise
            crashes.append(failure)
    raise crashes[0]
