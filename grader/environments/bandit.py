"""The multi-armed bandit. It runs in the student's process and logs actions; the judge recomputes the rewards."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.sandbox.worker.actions import checked

_ARMS, _NOISE, _COINS, _WALK, _OWN, _VISITS = range(6)


class TooManySteps(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


@dataclass(frozen=True, kw_only=True)
class Bandit:
    """A problem, fixed by its seed. A reward is the arm's value at that step plus normal noise."""

    arms: int
    steps: int  # how many the student is asked to play
    seed: int
    mean: float = 0.0  # the arms' values are normal, with this mean and spread
    spread: float = 1.0
    noise: float = 1.0
    lead: float = 0.0  # added to one arm's value
    trend: float = 0.0  # added to all values by the last step, a little at a time
    walk: float = 0.0  # the deviation of each value's own random step
    states: int = 1  # above 1 the bandit is contextual, and each state has values of its own

    @property
    def step_limit(self) -> int:
        """A few extra steps are allowed, so that a loop that is off by one gets feedback and not a crash."""
        return self.steps + 10

    def generator(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream])

    def values(self, resets: int) -> NDArray[np.float64]:
        """The arms' values at the start, after that many calls of `reset`: (states, arms)."""
        rng = self.generator(_ARMS, resets)
        values = rng.normal(self.mean, self.spread, (self.states, self.arms))
        values[np.arange(self.states), rng.integers(self.arms, size=self.states)] += self.lead
        return values

    def visits(self) -> NDArray[np.int64]:
        """The state before each step, and after the last."""
        if self.states == 1:
            return np.zeros(self.step_limit + 1, np.int64)
        return self.generator(_VISITS).integers(self.states, size=self.step_limit + 1)

    def offsets(self) -> NDArray[np.float64]:
        """What each step adds to the starting value: (steps, arms) if the values walk, else (steps, 1)."""
        noise = self.generator(_NOISE).normal(0, self.noise, self.step_limit)
        offsets = (noise + self.trend / self.steps * np.arange(self.step_limit))[:, None]
        if self.walk:
            offsets = offsets + self.generator(_WALK).normal(0, self.walk, (self.step_limit, self.arms)).cumsum(axis=0)
        return np.asarray(offsets)

    def rewards(self, actions: NDArray[np.int64], resets: int) -> NDArray[np.float64]:
        offsets, steps = self.offsets(), np.arange(len(actions))
        values = self.values(resets)[self.visits()[steps], actions]
        return np.asarray(values + offsets[steps, actions % offsets.shape[1]])

    def coins(self) -> Iterator[float]:
        """The uniform numbers behind `greedy`, one for each time that it is asked."""
        rng = self.generator(_COINS)
        return itertools.chain.from_iterable(rng.random(self.steps).tolist() for _ in itertools.count())


class MultiArmedBandits:
    """The course's interface to a `Bandit`."""

    def __init__(self, bandit: Bandit) -> None:
        self._problem = bandit
        self._arms = bandit.arms
        self._offsets = bandit.offsets().T.tolist() * (1 if bandit.walk else bandit.arms)
        self._coins = bandit.coins()
        self._actions: list[int] = []
        self._epsilons: list[Any] = []  # what `greedy` was asked
        self._asked: list[int] = []  # how often it had been asked, at each step
        self._resets: list[int] = []  # the steps before which `reset` was called
        self._draw_arms()

    def reset(self) -> None:
        self._resets.append(len(self._actions))
        self._draw_arms()

    def step(self, action: Any) -> float:
        arm = checked(action, self._arms)
        actions = self._actions
        try:
            reward: float = self._bandits[arm] + self._offsets[arm][len(actions)]
        except IndexError:
            raise TooManySteps(f"`main` keeps playing after its {self._problem.steps} steps.") from None
        actions.append(arm)
        self._asked.append(len(self._epsilons))
        return reward

    def greedy(self, epsilon: float) -> bool:
        answer = next(self._coins) >= epsilon
        self._epsilons.append(epsilon)
        return answer

    def _draw_arms(self) -> None:
        # Under the course's private names too, since students read the number of arms from them.
        self._bandits = self.__bandits = self._problem.values(len(self._resets))[0].tolist()

    @functools.cached_property
    def _generator(self) -> np.random.RandomState:
        return np.random.RandomState(self._problem.generator(_OWN).bit_generator)

    @property
    def __generator(self) -> np.random.RandomState:
        return self._generator


class ContextualBandits(MultiArmedBandits):
    """Each step is played in `state`, and then moves to another."""

    def __init__(self, bandit: Bandit) -> None:
        self._visits: list[int] = bandit.visits().tolist()
        super().__init__(bandit)

    @property
    def state(self) -> int:
        return self._visits[len(self._actions)]

    def step(self, action: Any) -> float:
        self._bandits = self._by_state[self.state]
        return super().step(action)

    def _draw_arms(self) -> None:
        self._by_state = self._problem.values(len(self._resets)).tolist()


def play(program: Any, flags: dict[str, Any], bandit: Bandit) -> list[Any]:
    """Calls the student's `main` on a bandit. Returns its result and the log."""
    env = MultiArmedBandits(bandit) if bandit.states == 1 else ContextualBandits(bandit)
    returned = program.main(flags, env)
    epsilons = [float(np.ravel(epsilon)[0]) if type(epsilon) is not float else epsilon for epsilon in env._epsilons]
    return [returned, env._actions, env._asked, epsilons, env._resets]
