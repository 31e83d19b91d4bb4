"""Bandit problems. The judge draws all their numbers, and so can recompute every reward from the actions."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from reference.arrays import Floats, Ints

# Equal arms whose rewards keep falling stay neck and neck, so the slightest error in an estimate changes a choice.
CLOSE_RACE: dict[str, Any] = {"spread": 0.0, "noise": 0.15, "mean": -0.2, "trend": -0.7}
# One arm is far ahead. After the warm-up, even faulty estimates agree on which it is.
CLEAR_LEAD: dict[str, Any] = {"spread": 0.1, "noise": 0.1, "lead": 3, "warm_up": 150}

_ARM_SETS = 4  # `reset` goes through this many in turn


class Draws(NamedTuple):
    values: Floats  # (resets, states, arms): the arms' values at the start
    offsets: Floats  # what each step adds to those: (steps, arms) if the values walk, and else (steps, 1)
    visits: Ints  # the state before each step, and after the last


@dataclass(frozen=True, kw_only=True)
class Bandit:
    """A problem, fixed by its seed. A reward is the arm's value at that step plus normal noise."""

    arms: int
    steps: int  # how many the student is asked to play
    seed: int = 0  # `play_bandit` draws one
    mean: float = 0.0  # the arms' values are normal, with this mean and spread
    spread: float = 1.0
    noise: float = 1.0
    lead: float = 0.0  # added to one arm's value
    trend: float = 0.0  # added to all values by the last step, a little at a time
    walk: float = 0.0  # the deviation of each value's own random step
    states: int = 1  # above 1 the bandit is contextual, and each state has values of its own
    warm_up: int = 0  # the first steps, whose choices go unjudged

    @property
    def step_limit(self) -> int:
        """A few extra steps are allowed, so that a loop that is off by one gets feedback and not a crash."""
        return self.steps + 10

    def rewards(self, actions: Ints, resets: int) -> Floats:
        values, offsets, visits = draw(self)
        steps = np.arange(len(actions))
        rewards: Floats = (
            values[resets % _ARM_SETS][visits[steps], actions] + offsets[steps, actions % offsets.shape[1]]
        )
        return rewards


@functools.lru_cache(maxsize=64)  # a whole class plays the same problems
def draw(bandit: Bandit) -> Draws:
    rng, steps = np.random.default_rng(bandit.seed), bandit.step_limit
    values = rng.normal(bandit.mean, bandit.spread, (_ARM_SETS, bandit.states, bandit.arms))
    leaders = rng.integers(bandit.arms, size=(_ARM_SETS, bandit.states, 1))
    values += bandit.lead * (np.arange(bandit.arms) == leaders)
    offsets = (rng.normal(0, bandit.noise, steps) + bandit.trend / bandit.steps * np.arange(steps))[:, None]
    if bandit.walk:
        offsets = offsets + rng.normal(0, bandit.walk, (steps, bandit.arms)).cumsum(axis=0)
    return Draws(values, offsets, rng.integers(bandit.states, size=steps + 1))


class Simulation:
    """The problem as an environment of one endless episode, in which the audit lets correct learners play."""

    def __init__(self, bandit: Bandit, resets: int) -> None:
        self._bandit = bandit
        self._resets = resets
        self._steps = 0

    def reset(self, seed: int | None = None) -> tuple[int, dict[str, Any]]:
        return int(draw(self._bandit).visits[0]), {}

    def step(self, arm: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        values, offsets, visits = draw(self._bandit)
        step, self._steps = self._steps, self._steps + 1
        reward = values.item(self._resets % _ARM_SETS, visits[step], arm) + offsets.item(step, arm % offsets.shape[1])
        return visits.item(step + 1), reward, False, False, {}
