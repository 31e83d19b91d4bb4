"""Hosts a Gymnasium environment on the trusted side, and records what the student does in it."""

import copy
from typing import Any

import gymnasium
import numpy as np

from grader.errors import Wrong
from grader.sandbox.wire import BadEvidence
from reference.trace import RecordedEpisode


class Host:
    """Answers the questions of a `HostedEnv`. The action space must be `Discrete`."""

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int) -> None:
        if not isinstance(env.action_space, gymnasium.spaces.Discrete) or env.action_space.start:
            raise TypeError(f"A hosted environment needs Discrete actions that start at 0, not {env.action_space}.")
        env.reset(seed=seed)
        self.env = env
        self.actions = int(env.action_space.n)
        self.episodes: list[RecordedEpisode] = []
        self.live: RecordedEpisode | None = None

    def answer(self, question: Any) -> Any:
        if type(question) is int and 0 <= question < self.actions:
            return self._step(question)
        if type(question) is dict:
            return self._reset(question)
        raise BadEvidence("a request to the environment is malformed")

    def _reset(self, options: dict[str, Any]) -> Any:
        try:
            state, info = self.env.reset(options=options or None)
        except Exception as error:
            if not options:
                raise
            raise Wrong(f"env.reset refused your options: {error}") from error
        if self.live and not self.live.actions:
            self.episodes.pop()  # a reset that is only followed by another began no episode
        self.live = RecordedEpisode(last_state=copy.deepcopy(state), options=options)
        self.episodes.append(self.live)
        return state, info

    def _step(self, action: int) -> Any:
        episode = self.live
        if episode is None:
            return None
        state, reward, episode.terminated, episode.truncated, info = self.env.step(action)
        episode.states.append(episode.last_state)
        episode.actions.append(action)
        episode.rewards.append(float(reward))
        is_int64 = type(state) is np.int64
        episode.last_state = state if is_int64 or type(state) is int else copy.deepcopy(state)
        if episode.terminated or episode.truncated:
            self.live = None
        # Pickling a numpy integer would take a quarter of the step's time.
        return int(state) if is_int64 else state, is_int64, reward, episode.terminated, episode.truncated, info
