"""What a student's code did in an environment. A bandit's trace is one long episode, in one state."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple, Self

import numpy as np

from reference.arrays import Bools, Floats, Ints


class Step(NamedTuple):
    """One step, as a learner with `online = True` gets it. It can also be read as an episode of one step."""

    state: Any
    action: int
    reward: float
    next_state: Any
    terminated: bool = False
    truncated: bool = False
    next_action: int | None = None  # None on the last step of an episode

    @property
    def states(self) -> list[Any]:
        return [self.state]

    @property
    def actions(self) -> list[int]:
        return [self.action]

    @property
    def rewards(self) -> list[float]:
        return [self.reward]

    @property
    def last_state(self) -> Any:
        return self.next_state

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


@dataclass
class RecordedEpisode:
    """One episode: `rewards[t]` followed `actions[t]` in `states[t]`."""

    states: list[Any] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    last_state: Any = None  # where it stands after the last step
    terminated: bool = False
    truncated: bool = False
    options: dict[str, Any] = field(default_factory=dict)  # what the student gave to `reset`

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated

    def add(self, step: Step) -> None:
        self.states.append(step.state)
        self.actions.append(step.action)
        self.rewards.append(step.reward)
        self.last_state, self.terminated, self.truncated = step.next_state, step.terminated, step.truncated


@dataclass(frozen=True, eq=False)
class Trace:
    """All steps of a run, in the order of play. Each field has one entry for each step."""

    episode_numbers: Ints  # from 0
    states: list[Any]
    actions: Ints
    rewards: Floats
    next_states: list[Any]
    terminated: Bools
    truncated: Bools

    @classmethod
    def of(cls, episodes: Sequence[RecordedEpisode]) -> Self:
        """The trace of these episodes. Each must have at least one step."""
        lengths = np.array([len(episode.actions) for episode in episodes], np.int64)
        terminated, truncated = np.zeros((2, int(lengths.sum())), bool)
        last_rows = lengths.cumsum() - 1
        terminated[last_rows] = [episode.terminated for episode in episodes]
        truncated[last_rows] = [episode.truncated for episode in episodes]
        trace = cls(
            episode_numbers=np.repeat(np.arange(len(episodes)), lengths),
            states=[state for episode in episodes for state in episode.states],
            actions=np.fromiter(chain.from_iterable(episode.actions for episode in episodes), np.int64),
            rewards=np.fromiter(chain.from_iterable(episode.rewards for episode in episodes), np.float64),
            next_states=[state for episode in episodes for state in (*episode.states[1:], episode.last_state)],
            terminated=terminated,
            truncated=truncated,
        )
        vars(trace)["episodes"] = list(episodes)  # as they were given, with their options
        return trace

    def __len__(self) -> int:
        return len(self.actions)

    @cached_property
    def starts(self) -> Ints:
        """The row of each episode's first step."""
        is_first = np.ones(len(self), bool)
        is_first[1:] = self.episode_numbers[1:] != self.episode_numbers[:-1]
        return is_first.nonzero()[0]

    @cached_property
    def step_numbers(self) -> Ints:
        """Each step's number within its episode, from 0."""
        numbers: Ints = np.arange(len(self)) - self.starts[self.episode_numbers]
        return numbers

    @cached_property
    def is_last(self) -> Bools:
        """Marks the last step of each episode."""
        is_last: Bools = np.diff(self.episode_numbers, append=-1) != 0
        return is_last

    @cached_property
    def steps(self) -> list[Step]:
        actions = self.actions.tolist()
        next_actions = [*actions[1:], None] if actions else []
        for start in self.starts[1:].tolist():
            next_actions[start - 1] = None
        endings = self.terminated.tolist(), self.truncated.tolist()
        rows = zip(self.states, actions, self.rewards.tolist(), self.next_states, *endings, next_actions, strict=True)
        # Three times as fast as calling `Step`, which would cost as much as a learner's update.
        return list(map(tuple.__new__, repeat(Step), rows))

    @cached_property
    def episodes(self) -> list[RecordedEpisode]:
        actions, rewards = self.actions.tolist(), self.rewards.tolist()
        terminated, truncated = self.terminated.tolist(), self.truncated.tolist()
        episodes = []
        for start, end in pairwise([*self.starts.tolist(), len(self)]):
            ending = self.next_states[end - 1], terminated[end - 1], truncated[end - 1]
            episodes.append(RecordedEpisode(self.states[start:end], actions[start:end], rewards[start:end], *ending))
        return episodes
