"""Plays a notebook's function `name(env, num_episodes, ...)`, which expects Gym's old interface."""

import inspect
from typing import Any

import gymnasium

from _old_gym.api import OldApi
from grader.api import EpisodicRun, Failure, Test, play_function

# Functions that report or plot their progress may not work with fewer episodes than this, or even than the second.
FEWEST_EPISODES, MANY_EPISODES = 100, 1000


class OldEnv(OldApi):
    """Old Gym's environments also stated their size and their present state."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self.nA = int(env.action_space.n)
        if isinstance(env.observation_space, gymnasium.spaces.Discrete):
            self.nS = int(env.observation_space.n)

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        self.s = super().reset(*args, **kwargs)
        return self.s

    def step(self, action: Any) -> Any:
        outcome = super().step(action)
        self.s = outcome[0]
        return outcome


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

    def play(episodes: int) -> EpisodicRun:
        given = {"num_episodes": episodes, **arguments, **own_epsilon}
        return play_function(test, name, env, given, length="num_episodes", view=OldEnv, **options)

    try:
        return play(episodes)
    except Failure as first:
        if first.verdict != "crashed":
            raise
        try:
            return play(MANY_EPISODES)
        except Failure:
            raise first from None
