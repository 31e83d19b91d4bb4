"""An environment in which Expected Sarsa's final table shows the ε of its updates."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete


class EpsilonProbe(gymnasium.Env[Any, Any]):
    """Goes back and forth between a few hubs and states that are visited only once.

    A step from a hub leads to a new state, whose values are 0, so the hubs' values do not depend on ε. The step back
    bootstraps from a hub. It is the only update of its entry, which therefore gives its ε away.

    Episode k, from 1, has `length(k)` steps, or fewer once the new states have run out. It ends in `terminal`.
    """

    def __init__(
        self, states: int, actions: int, length: Callable[[int], int], hubs: range = range(4), terminal: int = 4
    ) -> None:
        self.observation_space = Discrete(states)
        self.action_space = Discrete(actions)
        self._length = length
        self._hubs = hubs
        self._terminal = terminal
        # Each hub has another best action. Values far from 0 show probabilities that do not add up to 1.
        self._rewards = -9.0 + (np.arange(len(hubs))[:, None] % actions == np.arange(actions))
        self._states = states
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._unvisited = [state for state in range(self._states) if state not in (*self._hubs, self._terminal)][::-1]
        self._episode = 0
        self._steps_left: int | None = None
        self._state = self._terminal

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._start_afresh()
        self._state, self._steps_left = self._hubs[0], None
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._steps_left is None:  # counted here, since a reset may be followed by another
            self._episode += 1
            self._steps_left = self._length(self._episode)
        self._steps_left -= 1
        draw = self.np_random.random()
        if self._state not in self._hubs:
            self._state = self._hubs[int(draw * len(self._hubs))]
            return self._state, 7 + self.np_random.random(), False, False, {}
        reward = self._rewards.item(self._hubs.index(self._state), action) + 0.2 * draw
        self._state = self._unvisited.pop() if self._unvisited and self._steps_left > 1 else self._terminal
        return self._state, reward, self._state == self._terminal, False, {}
