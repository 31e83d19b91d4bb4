"""The student's end of an environment that the judge hosts, where its inner state is out of reach."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from grader.sandbox.worker.actions import checked


class HostedEnv(gymnasium.Env[Any, Any]):
    """Asks the judge for each step. The question is the action, or a dictionary of options for a reset."""

    def __init__(self, ask: Callable[[Any], Any], observation_space: gymnasium.Space[Any], actions: int) -> None:
        self.observation_space = observation_space
        self.action_space = Discrete(actions)
        self._ask = ask
        self._actions = actions

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        """A seed is accepted and ignored.

        The episodes stay those of the test. Reseeding `np_random` would make code that explores with it repeat the same
        draws in each episode.
        """
        reply = self._ask(dict(options or {}))
        if reply is None:
            raise RuntimeError("The grader has ended this run.")
        return reply

    def step(self, action: Any) -> Any:
        reply = self._ask(checked(action, self._actions))
        if reply is None:
            raise RuntimeError("The episode is over, or has not begun. Call env.reset() before env.step().")
        state, is_int64, reward, terminated, truncated, info = reply
        return np.int64(state) if is_int64 else state, reward, terminated, truncated, info

    def render(self) -> None:
        """Nobody watches during grading."""


def play(program: Any, flags: dict[str, Any], observation_space: gymnasium.Space[Any], actions: int) -> Any:
    """Calls the student's `main` on the hosted environment."""
    return program.main(flags, HostedEnv(program.ask, observation_space, actions))
