"""Hosts a Gymnasium environment on the trusted side, and records what the student does in it."""

import copy
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import numpy as np

from grader.checks.test import Test
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox.student import called_with
from grader.sandbox.wire import BadEvidence
from grader.sandbox.worker import hosted
from reference.monte_carlo import Episode

# A loop that is off by a little gets feedback on all that it did. One that does not end is stopped.
_SPARE_EPISODES = 10
_IGNORES_TRUNCATION = Diagnosis(
    "ignores_truncation",
    "You play on after `truncated`. An episode ends when either `terminated` or `truncated` is true.",
)


@dataclass
class RecordedEpisode(Episode):
    last_state: Any = None  # where it stands after the last step
    terminated: bool = False
    truncated: bool = False
    options: dict[str, Any] = field(default_factory=dict)  # what the student gave to `reset`

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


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


class _Referee:
    """Ends a run at its first foul.

    It refuses all further questions, which raises an error in the student's code. Raising one here instead would leave
    that process waiting for an answer, and unfit for another call.
    """

    def __init__(self, host: Host, episodes: int | None) -> None:
        self.foul: Wrong | None = None
        self._host = host
        self._episodes = episodes

    def answer(self, question: Any) -> Any:
        if self.foul:
            return None
        try:
            reply = self._host.answer(question)
            if reply is None:
                self._refuse_step()
            if self._episodes is not None and len(self._host.episodes) > self._episodes + _SPARE_EPISODES:
                raise Wrong(f"`main` keeps playing after its {self._episodes} episodes.")
        except Wrong as foul:
            self.foul = foul
            return None
        return reply

    def _refuse_step(self) -> None:
        played = self._host.episodes
        if not played:
            raise Wrong("`main` called env.step() before env.reset().")
        ending, cause = ("terminated", None) if played[-1].terminated else ("been truncated", _IGNORES_TRUNCATION)
        raise Wrong(
            f"`main` called env.step() after episode {len(played)} had {ending}. Call env.reset() first.", cause
        )


@dataclass(frozen=True)
class EpisodicRun:
    """One call of `main`."""

    flags: dict[str, Any]
    episodes: list[RecordedEpisode]  # those with at least one step
    returned: Any
    env: gymnasium.Env[Any, Any]


def play_episodes(test: Test, env: gymnasium.Env[Any, Any], flags: dict[str, Any]) -> EpisodicRun:
    """Calls `main(env, args)` with `flags` and a seed. The environment stays on the trusted side.

    Raises `Wrong` for a step outside an episode, and for playing on well past the flag `episodes`, if there is one.
    """
    flags = {**flags, "seed": test.seed()}
    host = Host(env, test.seed(128))
    referee = _Referee(host, flags.get("episodes"))
    # A copy without its generator, which would give away the seed if the environment had used it.
    space = copy.deepcopy(env.observation_space)
    space.seed(test.seed())
    with called_with(flags), test.student.on_one_core():
        try:
            returned = test.student.run(hosted.play, flags, space, host.actions, answer=referee.answer)
        except Failure:
            if not referee.foul:
                raise
        if referee.foul:
            raise referee.foul
    return EpisodicRun(flags, [episode for episode in host.episodes if episode.actions], returned, env)
