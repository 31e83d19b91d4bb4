"""Feeds a learner the student's own episodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from grader.checks.choices import TIE_TOLERANCE, Choices
from grader.checks.hosting import EpisodicRun, RecordedEpisode
from reference.arrays import Floats, Ints
from reference.policies import Policy


class Estimator(Protocol):
    """Learns from episodes. One that sets `online = True` is given each step at once, as an episode of one step."""

    @property
    def values(self) -> Floats:
        """What `main` should return."""

    def update(self, episode: RecordedEpisode, /) -> None: ...


class Learner(Estimator, Protocol):
    """Also acts. `values[state]` must be a value for each action, unless there is a method `action_values(states)`."""

    def policy(self, states: Sequence[Any], tolerance: float, /) -> Policy:
        """A row for each state. Values within `tolerance` count as tied."""


# Each makes a fresh learner for a run's `flags` and `env`.
EstimatorModel = Callable[[EpisodicRun], Estimator]
LearnerModel = Callable[[EpisodicRun], Learner]


@dataclass(frozen=True)
class Replay:
    """All steps of a run, one episode after another."""

    run: EpisodicRun
    choices: Choices
    episodes: Ints  # the episode of each step, from 0
    steps: Ints  # its place in that episode, from 0


def is_online(learner: Estimator) -> bool:
    return bool(getattr(learner, "online", False))


def _lessons(run: EpisodicRun, learner: Estimator) -> Iterator[RecordedEpisode]:
    """The stretches of play between one update and the next."""
    for episode in run.episodes:
        if not is_online(learner):
            yield episode
            continue
        for step, next_state in enumerate([*episode.states[1:], episode.last_state]):
            last, one = step == len(episode.actions) - 1, slice(step, step + 1)
            ending = last and episode.terminated, last and episode.truncated
            yield RecordedEpisode(episode.states[one], episode.actions[one], episode.rewards[one], next_state, *ending)


def learnt(run: EpisodicRun, model: EstimatorModel) -> Floats:
    """The values at the end of the run."""
    learner = model(run)
    for lesson in _lessons(run, learner):
        learner.update(lesson)
    return np.asarray(learner.values)


def _action_values(learner: Learner, states: Sequence[Any]) -> Floats:
    if hasattr(learner, "action_values"):
        return np.array(learner.action_values(states))
    return np.array([learner.values[state] for state in states])


def _tolerance(learner: Learner) -> float:
    """Returns can be large, and both rounding and a student's `np.isclose` grow with them."""
    sizes = np.abs(learner.values)
    return TIE_TOLERANCE * float(sizes.max(initial=4, where=sizes < np.inf)) / 4


def replay(run: EpisodicRun, model: LearnerModel) -> Replay:
    """What the learner knew before each step. The run must have at least one."""
    learner, rows = model(run), []
    for lesson in _lessons(run, learner):
        # Copies, since a learner may hand out views of tables that it goes on to change.
        rows.append(
            (*map(np.array, learner.policy(lesson.states, _tolerance(learner))), _action_values(learner, lesson.states))
        )
        learner.update(lesson)
    probabilities, greedy, values = map(np.concatenate, zip(*rows, strict=True))
    actions = np.array([action for episode in run.episodes for action in episode.actions])
    lengths = [len(episode.actions) for episode in run.episodes]
    episodes = np.repeat(np.arange(len(lengths)), lengths)
    steps = np.arange(len(actions)) - np.searchsorted(episodes, episodes)
    return Replay(run, Choices(actions, Policy(probabilities, greedy), values), episodes, steps)
