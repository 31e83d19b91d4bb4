"""Random finite MDPs. No two rewards are alike, so that a return which is off by one step shows."""

from bisect import bisect
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete


class RandomMDP(gymnasium.Env[Any, Any]):
    """`seed` fixes the problem, and the seed of `reset` the episodes. The last state is terminal.

    Each step ends the episode with the chance `ending`. If `acyclic`, the other steps lead one or two states onwards,
    so that no episode visits a state twice. A reward is that of its transition, which is normal with `mean` and
    `spread`, plus normal `noise`. For truncated episodes, wrap this in `gymnasium.wrappers.TimeLimit`.
    """

    def __init__(
        self,
        seed: int,
        states: int = 6,
        actions: int = 3,
        *,
        ending: float = 0.15,
        acyclic: bool = False,
        mean: float = 0.0,
        spread: float = 1.0,
        noise: float = 0.3,
    ) -> None:
        if states < 2 or actions < 1 or not 0 <= ending <= 1:
            raise ValueError("A random MDP needs at least two states, an action, and an `ending` from 0 to 1.")
        self.observation_space = Discrete(states)
        self.action_space = Discrete(actions)
        rng = np.random.default_rng(seed)
        self._terminal = states - 1
        numbers = np.arange(states)
        # Row s + 1 says where state s can lead, and row 0 where an episode can start.
        onwards = numbers - np.arange(-1, states)[:, None]
        allowed = np.isin(onwards, (1, 2)) if acyclic else np.tile(numbers < self._terminal, (states + 1, 1))
        allowed[0, -1], allowed[-1] = False, numbers == self._terminal
        weights = rng.uniform(0.2, 1, (states + 1, actions, states)) * allowed[:, None]
        weights /= weights.sum(axis=-1, keepdims=True)

        self.starts = weights[0, 0]  # (states,)
        self.transitions = (1 - ending) * weights[1:] + ending * (
            numbers == self._terminal
        )  # (states, actions, states)
        self.rewards = rng.normal(mean, spread, self.transitions.shape)  # the expected one for each transition
        self.rewards[self._terminal] = 0
        self._noise = noise
        # Plain lists, since numpy is slow for one number at a time.
        self._start_cuts = self.starts.cumsum()[:-2].tolist()
        self._cuts = self.transitions.cumsum(axis=-1)[..., :-1].tolist()
        self._rewards = self.rewards.tolist()
        self._state = self._terminal

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = bisect(self._start_cuts, self.np_random.random())
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        state, rng = self._state, self.np_random
        self._state = next_state = bisect(self._cuts[state][action], rng.random())
        reward = self._rewards[state][action][next_state] + self._noise * rng.standard_normal()
        return next_state, reward, next_state == self._terminal, False, {}
