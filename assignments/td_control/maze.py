"""Environments with the states and actions of CliffWalking, since notebooks count on those, but with short episodes."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

STATES, ACTIONS, START, GOAL = 48, 4, 36, 47


class Maze(gymnasium.Env[Any, Any]):
    """Each step leads to any of `size` states, and episode k, from 1, reaches the goal after `length(k)` steps.

    A reward is `mean`, plus `lead` for the state's best action, plus normal `noise`. That action is never the first or
    the last, which faulty exploring tends to leave out. With `loops`, a step may stay put.
    """

    def __init__(
        self,
        size: int,
        length: Callable[[int], int],
        *,
        mean: float = -1.0,
        lead: float = 0.0,
        noise: float = 1.0,
        loops: bool = True,
    ) -> None:
        self.observation_space = Discrete(STATES)
        self.action_space = Discrete(ACTIONS)
        self._states = [START, *range(size - 1)]
        self._length, self._noise, self._loops = length, noise, loops
        self._rewards = (mean + lead * (1 + np.arange(size)[:, None] % 2 == np.arange(ACTIONS))).tolist()
        self._episode = self._steps = self._index = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = 1 if seed is not None else self._episode + bool(self._steps)
        self._steps = self._index = 0
        return START, {"prob": 1.0}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        rng, size = self.np_random, len(self._states)
        reward = self._rewards[self._index][action] + self._noise * rng.standard_normal()
        onwards = int(rng.random() * size) if self._loops else 1 + int(rng.random() * (size - 1))
        self._index = (self._index + onwards) % size
        self._steps += 1
        done = self._steps >= self._length(self._episode)
        return GOAL if done else self._states[self._index], reward, done, False, {"prob": 1.0}
