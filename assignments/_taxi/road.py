"""The small problem that stands in for Taxi. On the real one, values take thousands of steps to affect each other.

It keeps all that a correct solution may count on: 500 states, six actions, whole rewards, deterministic moves listed in
`P`, a last state that is never acted in, and episodes of 6 to 200 steps.
"""

import random
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

STATES, ACTIONS, MAX_STEPS = 500, 6, 200
GOAL, FARE = 0, 20
# In Taxi's other states the passenger has arrived.
_UNFINISHED = [state for state in range(STATES) if state // 4 % 5 != state % 4]

Outcome = tuple[float, int, int, bool]  # Gymnasium's: probability, next state, reward, terminated


class Road(gymnasium.Env[int, int]):
    """A row of stages, with `lanes` states in each. In every state one action goes back, one stays, and four go on.

    On a `ring` the last stage leads to the first, so every episode is cut. With `twins`, two actions of each state do
    the same, and so are exactly tied in a look-ahead.
    """

    def __init__(self, seed: int, *, stages: int = 6, lanes: int = 1, ring: bool = False, twins: bool = False) -> None:
        self.observation_space = Discrete(STATES)
        self.action_space = Discrete(ACTIONS)
        self._rng = random.Random(seed)
        used = self._rng.sample(_UNFINISHED, stages * lanes)
        self._stages = [used[stage::stages] for stage in range(stages)]
        unused = dict.fromkeys(range(ACTIONS), [(1.0, GOAL, -1, False)])
        self.P = dict.fromkeys(range(STATES), unused)
        for stage, states in enumerate(self._stages):
            for state in states:
                outcomes = self._outcomes(state, stage, ring)
                if twins:
                    outcomes[-2] = outcomes[-1]
                self._rng.shuffle(outcomes)
                self.P[state] = {action: [outcome] for action, outcome in enumerate(outcomes)}
        self.s = GOAL

    def _outcomes(self, state: int, stage: int, ring: bool) -> list[Outcome]:
        """No two have the same reward, so that values seldom tie. The last two are the best ways on."""
        rewards = self._rng.sample(range(-10, 0), ACTIONS)
        rewards.append(rewards.pop(rewards.index(max(rewards))))  # or greedy episodes would go in circles
        back, stay, *onwards = rewards
        outcomes = [(1.0, self._rng.choice(self._stages[max(stage - 1, 0)]), back, False), (1.0, state, stay, False)]
        following = (stage + 1) % len(self._stages)
        for reward in sorted(onwards):
            if following == 0 and not ring:
                outcomes.append((1.0, GOAL, FARE + reward - max(onwards), True))
            else:
                outcomes.append((1.0, self._rng.choice(self._stages[following]), reward, False))
        return outcomes

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        if seed is not None:
            self._rng.seed(seed)
        self.s = self._rng.choice(self._stages[0])
        return self.s, {"prob": 1.0}

    def step(self, action: int) -> tuple[int, int, bool, bool, dict[str, Any]]:
        [(probability, self.s, reward, terminated)] = self.P[self.s][action]
        return self.s, reward, terminated, False, {"prob": probability}
