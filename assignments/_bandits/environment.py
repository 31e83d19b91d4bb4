"""The bandit that the student's code gets. It runs in that process and logs the actions, in plain Python for speed."""

import random
from typing import Any

from grader.api import checked_action

# What `greedy` answered before a step. It is unclear if it was asked twice, or with another ε than the test's.
NOT_ASKED, SAID_GREEDY, SAID_EXPLORE, UNCLEAR = range(4)


class TooManySteps(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


class MultiArmedBandits:
    """Each step is played in `state`, which only a contextual bandit changes."""

    def __init__(self, problem: dict[str, Any], epsilon: float | None) -> None:
        self._problem = problem
        self._arms = len(problem["values"][0][0])
        self._offsets: list[list[float]] = problem["offsets"] * (self._arms // len(problem["offsets"]))
        self._visits: list[int] | None = problem["visits"]
        self._epsilon = epsilon
        self._coin = random.Random(problem["coin_seed"]).random
        self._actions: list[int] = []
        self._answers = bytearray(len(self._offsets[0]) + 1)
        self._resets: list[int] = []  # the steps before which `reset` was called
        self.state = self._visits[0] if self._visits else 0
        self._draw_arms()

    def reset(self) -> None:
        self._resets.append(len(self._actions))
        self._draw_arms()

    def step(self, action: Any) -> float:
        arm = action if type(action) is int and 0 <= action < self._arms else checked_action(action, self._arms)
        actions = self._actions
        try:
            reward: float = self._bandits[arm] + self._offsets[arm][len(actions)]
        except IndexError:
            raise TooManySteps(f"`main` keeps playing after its {self._problem['steps']} steps.") from None
        actions.append(arm)
        if self._visits:
            self.state = self._visits[len(actions)]
            self._bandits = self._by_state[self.state]
        return reward

    def greedy(self, epsilon: float) -> bool:
        answer = self._coin() >= epsilon
        step = len(self._actions)
        if self._answers[step] or epsilon != self._epsilon:
            self._answers[step] = UNCLEAR
        else:
            self._answers[step] = SAID_GREEDY if answer else SAID_EXPLORE
        return answer

    def _draw_arms(self) -> None:
        arm_sets = self._problem["values"]
        self._by_state = arm_sets[len(self._resets) % len(arm_sets)]
        # Under the course's private names too, since students read the number of arms from them.
        self._bandits = self.__bandits = self._by_state[self.state]

    @property
    def _generator(self) -> Any:
        """Students draw from it, as the course's own class lets them."""
        if "_own_generator" not in vars(self):
            import numpy as np

            self._own_generator = np.random.RandomState(np.random.PCG64(self._problem["coin_seed"]))
        return self._own_generator

    __generator = _generator


def play(program: Any, flags: dict[str, Any], problem: dict[str, Any], calls: int) -> list[Any]:
    """Calls `main` that many times with the same `args`. Returns the last call's result and log."""
    args = program.arguments(flags)
    as_given = repr([getattr(args, name, None) for name in flags])
    for _ in range(calls):
        env = MultiArmedBandits(problem, flags.get("epsilon"))
        returned = program.attribute("main")(env, args)
    changed_args = repr([getattr(args, name, None) for name in flags]) != as_given
    return [returned, env._actions, bytes(env._answers), env._resets, changed_args]
