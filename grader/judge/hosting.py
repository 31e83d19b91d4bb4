"""Hosts a Gymnasium environment on the trusted side, and records what the student does in it."""

import copy
from dataclasses import dataclass, field
from typing import Any

import gymnasium

from grader.environments import hosted
from grader.errors import Wrong
from grader.judge.test import Test
from grader.run.student import called_with
from grader.wire import BadEvidence
from reference.monte_carlo import Episode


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
        if not isinstance(env.action_space, gymnasium.spaces.Discrete):
            raise TypeError(f"A hosted environment needs a Discrete action space, not {env.action_space}.")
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
        self.live = RecordedEpisode(last_state=copy.copy(state), options=options)
        self.episodes.append(self.live)
        return state, info

    def _step(self, action: int) -> Any:
        episode = self.live
        if episode is None:
            return None
        outcome = state, reward, episode.terminated, episode.truncated, _ = self.env.step(action)
        episode.states.append(episode.last_state)
        episode.actions.append(action)
        episode.rewards.append(float(reward))
        episode.last_state = state.copy() if hasattr(state, "shape") and state.shape else state
        if episode.terminated or episode.truncated:
            self.live = None
        return outcome


@dataclass(frozen=True)
class EpisodicRun:
    """One call of `main`."""

    flags: dict[str, Any]
    episodes: list[RecordedEpisode]  # those with at least one step
    returned: Any


def play_episodes(test: Test, env: gymnasium.Env[Any, Any], flags: dict[str, Any]) -> EpisodicRun:
    """Calls `main(env, args)` with `flags` and a seed. The environment stays on the trusted side."""
    flags = {**flags, "seed": test.seed()}
    host = Host(env, test.seed(128))
    # A copy without its generator, which would give away the seed if the environment had used it.
    space = copy.deepcopy(env.observation_space)
    space.seed(test.seed())
    with called_with(flags), test.student.on_one_core():
        returned = test.student.run(hosted.play, flags, space, host.actions, answer=host.answer)
    return EpisodicRun(flags, [episode for episode in host.episodes if episode.actions], returned)
