"""Known mistakes in the values of Monte Carlo learners, each a small change to the reference."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checks.diagnosis import Mistake
from grader.checks.hosting import EpisodicRun, RecordedEpisode
from reference.arrays import Floats
from reference.monte_carlo import Entry, MonteCarlo, discounted_returns

Samples = list[tuple[Entry, float]]
Sampler = Callable[[MonteCarlo, RecordedEpisode], Samples]
# The new value of an entry, from (learner, entry, its value, the return). This visit is already counted.
Averager = Callable[[MonteCarlo, Entry, float, float], float]


def _moving_by(step_size: Callable[[Any, Entry], float]) -> Averager:
    return lambda learner, entry, value, following: value + step_size(learner.counts, entry) * (following - value)


@dataclass(frozen=True)
class _Change:
    samples: Sampler = MonteCarlo.samples
    average: Averager = _moving_by(lambda counts, entry: 1 / counts[entry])
    unvisited: float = 0.0  # what is returned for an entry without visits


class _Variant:
    """A reference learner with one part of its update changed."""

    def __init__(self, learner: MonteCarlo, change: _Change) -> None:
        self._learner = learner
        self._change = change

    def __getattr__(self, name: str) -> Any:
        return getattr(self._learner, name)

    @property
    def values(self) -> Floats:
        learner, unvisited = self._learner, self._change.unvisited
        return np.where(learner.counts, learner.values, unvisited) if unvisited else learner.values

    def action_values(self, states: Sequence[Any]) -> Floats:
        return np.array([self._learner.values[state] for state in states])

    def update(self, episode: RecordedEpisode) -> None:
        learner = self._learner
        for entry, following in self._change.samples(learner, episode):
            learner.counts[entry] += 1
            learner.values[entry] = self._change.average(learner, entry, learner.values[entry], following)


def _set_to(**settings: Any) -> _Change:
    def samples(learner: MonteCarlo, episode: RecordedEpisode) -> Samples:
        other = copy.copy(learner)
        vars(other).update(settings)
        return other.samples(episode)

    return _Change(samples)


def _returning(returns: Callable[[list[float], float], Sequence[float]]) -> _Change:
    """Takes `returns(rewards, gamma)` for the returns."""
    # Without discounting anything in, a step's return is its reward.
    as_given = _set_to(gamma=0.0).samples
    return _Change(
        lambda learner, episode: as_given(
            learner, replace(episode, rewards=list(returns(episode.rewards, learner.gamma)))
        )
    )


def _seeing(altered: Callable[[RecordedEpisode], RecordedEpisode]) -> _Change:
    return _Change(lambda learner, episode: learner.samples(altered(episode)))


def _part(episode: RecordedEpisode, steps: slice) -> RecordedEpisode:
    return replace(
        episode, states=episode.states[steps], actions=episode.actions[steps], rewards=episode.rewards[steps]
    )


def _last_visits(learner: MonteCarlo, episode: RecordedEpisode) -> Samples:
    return list(dict(_set_to(first_visit=False).samples(learner, episode)[::-1]).items())


def _next_states(learner: MonteCarlo, episode: RecordedEpisode) -> Samples:
    return learner.samples(replace(episode, states=[*episode.states[1:], episode.last_state]))


def _forwards(rewards: list[float], gamma: float) -> list[float]:
    return discounted_returns(rewards[::-1], gamma)[::-1]


def _from_the_start(rewards: list[float], gamma: float) -> list[float]:
    return discounted_returns([gamma**step * reward for step, reward in enumerate(rewards)], 1.0)


def _constant_step(size: float) -> _Change:
    return _Change(average=_moving_by(lambda counts, entry: size))


_RETURN = "From the last step back, G = gamma * G + R, where R followed that step's action."
_MEAN = "Each entry is the mean of its own returns: C += 1, and then the value moves by (G - value) / C."

# A name, what the values fit, and the changes that make that mistake.
_Table = list[tuple[str, str, list[_Change]]]

_ANY_LEARNER: _Table = [
    (
        "rewards_shifted",
        f"rewards that are one step early or late. {_RETURN}",
        [
            _returning(lambda rewards, gamma: discounted_returns([*rewards[1:], 0.0], gamma)),
            _returning(lambda rewards, gamma: discounted_returns([0.0, *rewards[:-1]], gamma)),
            _returning(lambda rewards, gamma: discounted_returns([rewards[-1], *rewards[:-1]], gamma)),
        ],
    ),
    (
        "first_step_skipped",
        "a loop that leaves out the first step of each episode. range(T - 1, 0, -1) stops before 0.",
        [_seeing(lambda episode: _part(episode, slice(1, None)))],
    ),
    (
        "last_step_skipped",
        "learning that leaves out the last step of each episode. That step and its reward count too.",
        [_seeing(lambda episode: _part(episode, slice(-1))), _Change(lambda mc, episode: mc.samples(episode)[1:])],
    ),
    (
        "stores_next_state",
        "returns that go to the state after each step. Record the state before you overwrite it.",
        [_Change(_next_states)],
    ),
    ("ignores_gamma", f"returns without discounting. {_RETURN}", [_set_to(gamma=1.0)]),
    (
        "gamma_hard_coded",
        "a discount that does not come from args.gamma.",
        [_set_to(gamma=gamma) for gamma in (0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)],
    ),
    ("returns_summed_forwards", f"returns that add up the rewards before a step. {_RETURN}", [_returning(_forwards)]),
    ("reward_for_return", f"averages of single rewards, not of returns. {_RETURN}", [_set_to(gamma=0.0)]),
    (
        "discounts_from_the_start",
        f"discounting that counts from the start of the episode, not from each step. {_RETURN}",
        [_returning(_from_the_start)],
    ),
    (
        "discounts_first_reward",
        f"returns whose first reward is discounted too. {_RETURN}",
        [_returning(lambda rewards, gamma: [gamma * each for each in discounted_returns(rewards, gamma)])],
    ),
    (
        "one_return_for_all_steps",
        f"one return for all steps of an episode. {_RETURN}",
        [
            _returning(lambda rewards, gamma: discounted_returns(rewards, gamma)[:1] * len(rewards)),
            _returning(lambda rewards, gamma: [sum(rewards)] * len(rewards)),
        ],
    ),
    (
        "counts_start_at_one",
        f"counts that start at 1 instead of 0. {_MEAN}",
        [_Change(average=_moving_by(lambda counts, entry: 1 / (counts[entry] + 1)))],
    ),
    ("keeps_last_return", f"values that are just the latest return. {_MEAN}", [_constant_step(1.0)]),
    (
        "constant_step_size",
        f"a constant step size. {_MEAN}",
        [_constant_step(size) for size in (0.01, 0.05, 0.1, 0.2, 0.5)],
    ),
    (
        "sums_returns",
        f"values that add returns up. {_MEAN}",
        [
            _Change(average=lambda mc, entry, value, following: value + following),
            _Change(average=lambda mc, entry, value, following: value + following / mc.counts[entry]),
        ],
    ),
    (
        "unvisited_not_zero",
        "a division of 0 by 0 for entries without visits. They keep their first value, 0.",
        [_Change(unvisited=np.nan)],
    ),
]

_CONTROL: _Table = [
    (
        "counts_per_state",
        f"one count for all actions of a state. {_MEAN}",
        [_Change(average=_moving_by(lambda counts, entry: 1 / counts[entry[:-1]].sum()))],
    ),
    (
        "first_visit_only",
        "learning from the first visit of a pair in each episode. Here every visit counts.",
        [_set_to(first_visit=True)],
    ),
    (
        "last_visit_only",
        "learning from the last visit of a pair in each episode. Here every visit counts.",
        [_Change(_last_visits)],
    ),
    (
        "drops_truncated_episodes",
        "learning from terminated episodes only. A truncated one counts too, with the rewards that it had.",
        [_Change(lambda mc, episode: mc.samples(episode) if episode.terminated else [])],
    ),
    (
        "updates_first_pair_only",
        "learning from the first step of each episode alone. The later steps count too.",
        [_Change(lambda mc, episode: mc.samples(episode)[-1:])],
    ),
]


def _mistakes(table: _Table, model: Callable[[EpisodicRun], MonteCarlo]) -> list[Mistake[Any]]:
    def variant(change: _Change) -> Callable[[EpisodicRun], _Variant]:
        return lambda run: _Variant(model(run), change)

    return [
        Mistake(name, f"Your values fit {text}", variant(each)) for name, text, changes in table for each in changes
    ]


def prediction_mistakes(model: Callable[[EpisodicRun], MonteCarlo]) -> list[Mistake[Any]]:
    """The known ways to get the values of `model` wrong."""
    return _mistakes(_ANY_LEARNER, model)


def control_mistakes(model: Callable[[EpisodicRun], MonteCarlo]) -> list[Mistake[Any]]:
    """Those, and the ones that take a table of action values."""
    return _mistakes(_ANY_LEARNER + _CONTROL, model)
