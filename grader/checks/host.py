"""Hosts a Gymnasium environment on the trusted side, and records what the student does in it."""

import copy
import hashlib
from typing import Any

import gymnasium
import numpy as np

from grader.errors import CannotGrade, Wrong
from grader.sandbox.observations import packed
from grader.sandbox.spaces import can_carry, member_of, numbered_actions
from grader.sandbox.wire import BadEvidence
from grader.sandbox.worker import hosted
from reference.trace import RecordedEpisode

_MAX_COPIES = 256  # kept at once. One that has not been used for long loses its running episode


class Host:
    """Answers the questions of a `HostedEnv`. A step outside an episode is answered with None.

    Without `records_steps`, `episodes` stays empty: images or millions of steps would fill the judge's memory.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int, records_steps: bool = True) -> None:
        space = env.action_space
        if not can_carry(space):
            raise CannotGrade(f"Actions from {space} cannot be hosted. Wrap them in a gymnasium.ActionWrapper.")
        env.reset(seed=seed)
        self.env = env
        self.actions = numbered_actions(space)
        self.episodes: list[RecordedEpisode] = []
        self.live: RecordedEpisode | None = None
        self.episode_return = 0.0  # of the latest episode
        self._records_steps = records_steps
        self._seed = seed
        self._copies: dict[int, Host] = {}  # the most recently used comes last
        self._copies_made = 0

    def spaces_for_student(self, seed: int) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """The observation and action spaces, without their generators, which could give away the environment's seed."""
        spaces = copy.deepcopy(self.env.observation_space), copy.deepcopy(self.env.action_space)
        for offset, space in enumerate(spaces):
            space.seed(seed + offset)
        return spaces

    def answer(self, question: Any) -> Any:
        if type(question) is int and 0 <= question < self.actions:
            return self._step(question)
        match question:
            case dict():
                return self._reset(question)
            case [str(hosted.STEP), action]:
                return self._step(self._valid(action))
            case [str(hosted.COPY), int(number), dict() | int() | [str(hosted.STEP), _] as inner]:
                # Not None, which would count as a foul in the recorded episodes.
                return self._copy(number).answer(inner) or False
        raise BadEvidence("a request to the environment is malformed")

    def _valid(self, action: Any) -> Any:
        try:
            return member_of(self.env.action_space, action)
        except ValueError as error:
            raise BadEvidence("an action is outside its space") from error

    def _copy(self, number: int) -> "Host":
        """It starts from a seed of its own, so it shows neither the state nor the future of the original."""
        host = self._copies.pop(number, None)
        if host is None:
            self._copies_made += 1
            seed = int.from_bytes(hashlib.sha256(f"{self._seed} {self._copies_made}".encode()).digest()[:16])
            host = Host(copy.deepcopy(self.env), seed, records_steps=False)
        self._copies[number] = host
        if len(self._copies) > _MAX_COPIES:
            del self._copies[next(iter(self._copies))]
        return host

    def _reset(self, options: dict[str, Any]) -> Any:
        try:
            state, info = self.env.reset(options=options or None)
        except Exception as error:
            if not options:
                raise
            raise Wrong(f"env.reset refused your options: {error}") from error
        unplayed = self.live is not None and not self.live.actions
        self.live = RecordedEpisode(options=options)
        self.episode_return = 0.0
        if self._records_steps:
            if unplayed:
                self.episodes.pop()  # a reset that is only followed by another began no episode
            self.live.last_state = copy.deepcopy(state)
            self.episodes.append(self.live)
        return state, info

    def _step(self, action: Any) -> Any:
        episode = self.live
        if episode is None:
            return None
        state, reward, terminated, truncated, info = self.env.step(action)
        self.episode_return += float(reward)
        if self._records_steps:
            episode.states.append(episode.last_state)
            episode.actions.append(action)
            episode.rewards.append(float(reward))
            episode.last_state = state if type(state) in (int, np.int64) else copy.deepcopy(state)
            episode.terminated, episode.truncated = terminated, truncated
        if terminated or truncated:
            self.live = None
        return packed(state), reward, terminated, truncated, info
