"""An environment with the states and actions of Blackjack, in which any step may have a reward."""

import itertools
from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete, Tuple

SHAPE = 32, 11, 2
HANDS = list(itertools.product(range(12, 22), range(1, 11), (0, 1)))


class Cards(gymnasium.Env[Any, Any]):
    """Episode k, from 1, goes through `length(k)` of `size` states, in a random order that no action changes.

    One action of each state pays about +1, and the other about −1. Each action is the better one in half of the states.
    With `pays_at_the_end`, an episode's rewards all come on its last step, as in Blackjack.
    """

    def __init__(
        self, size: int, length: Callable[[int], int], noise: float = 1.0, *, pays_at_the_end: bool = False
    ) -> None:
        self.observation_space = Tuple([Discrete(count) for count in SHAPE])
        self.action_space = Discrete(2)
        self._size, self._length, self._noise = size, length, noise
        self._pays_at_the_end, self._owed = pays_at_the_end, 0.0
        self._episode = self._steps = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._hands = [HANDS[index] for index in self.np_random.permutation(len(HANDS))[: self._size]]
        self._episode = 1 if seed is not None else self._episode + bool(self._steps)
        self._order = self.np_random.permutation(self._size)[: self._length(self._episode)].tolist()
        self._steps, self._owed = 0, 0.0
        return self._hands[self._order[0]], {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        index = self._order[self._steps]
        reward = (1.0 if action == index % 2 else -1.0) + self._noise * self.np_random.standard_normal()
        self._steps += 1
        if self._pays_at_the_end:
            self._owed += reward
            reward = self._owed if self._steps == len(self._order) else 0.0
        if self._steps < len(self._order):
            return self._hands[self._order[self._steps]], reward, False, False, {}
        # As in Blackjack, sticking ends in the same state, and hitting in a bust.
        total, dealer, ace = self._hands[index]
        return (total + 10, dealer, 0) if action else (total, dealer, ace), reward, True, False, {}
