"""Records play in an environment that stays in the grader's process. The driver for `main(env, args)` is here too."""

from collections.abc import Callable
from typing import Any

import gymnasium

from grader.audit.run import EpisodicRun
from grader.checks.host import Host
from grader.checks.test import Test
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox.student import called_with
from grader.sandbox.worker import hosted
from reference.trace import RecordedEpisode, Trace

Env = gymnasium.Env[Any, Any]
EnvForLength = Callable[[int], Env]  # makes one that suits this many episodes

# A loop that is off by a little gets feedback on all that it did. One that does not end is stopped.
_SPARE_EPISODES = 10
_IGNORES_TRUNCATION = Diagnosis(
    "ignores_truncation",
    "You play on after `truncated`. An episode ends when either `terminated` or `truncated` is true.",
)
_STEPS_AFTER_THE_END = Diagnosis(
    "steps_after_the_end",
    "You take a step after the episode has ended. Its last update needs none: the target is the reward alone.",
)


class _Referee:
    """Ends a run at its first foul.

    It refuses all further questions, which raises an error in the student's code. Raising one here instead would leave
    that process waiting for an answer, and unfit for another call.
    """

    def __init__(self, host: Host, name: str, episodes: int | None) -> None:
        self.foul: Wrong | None = None
        self._host = host
        self._name = name
        self._episodes = episodes

    def answer(self, question: Any) -> Any:
        if self.foul:
            return None
        try:
            reply = self._host.answer(question)
            if reply is None:
                self._refuse_step()
            if self._episodes is not None and len(self._host.episodes) > self._episodes + _SPARE_EPISODES:
                raise Wrong(f"`{self._name}` keeps playing after its {self._episodes} episodes.")
        except Wrong as foul:
            self.foul = foul
            return None
        return reply

    def _refuse_step(self) -> None:
        played = self._host.episodes
        if not played:
            raise Wrong(f"`{self._name}` called env.step() before env.reset().")
        ending, cause = (
            ("terminated", _STEPS_AFTER_THE_END) if played[-1].terminated else ("been truncated", _IGNORES_TRUNCATION)
        )
        raise Wrong(
            f"`{self._name}` called env.step() after episode {len(played)} had {ending}. Call env.reset() first.", cause
        )


def env_for(env: Env | EnvForLength, episodes: Any) -> Env:
    return env if isinstance(env, gymnasium.Env) else env(episodes)


def host_of(test: Test, env: Env) -> Host:
    host = Host(env, test.seed(128))
    if not host.actions:
        raise TypeError(f"An audit needs Discrete actions that start at 0, not {env.action_space}.")
    return host


def refereed(
    test: Test, host: Host, name: str, episodes: int | None, play: Callable[..., Any], *arguments: Any
) -> tuple[list[RecordedEpisode], Any]:
    """Runs `play(program, *arguments)` in the student's process. Returns the episodes that it played, and its result.

    `name` is what messages call the student's code, which was asked for that many `episodes`.
    """
    referee = _Referee(host, name, episodes)
    with test.student.on_one_core():
        try:
            result = test.student.run(play, *arguments, answer=referee.answer)
        except Failure:
            if not referee.foul:
                raise
    if referee.foul:
        raise referee.foul
    return [episode for episode in host.episodes if episode.actions], result


def record(
    test: Test, env: Env, name: str, episodes: int | None, play: Callable[..., Any], *arguments: Any
) -> tuple[list[RecordedEpisode], Any]:
    """The same for `play(program, env, *arguments)`, which gets the student's end of the environment."""
    host = host_of(test, env)
    spaces = host.spaces_for_student(test.seed())
    return refereed(test, host, name, episodes, hosted.with_env, *spaces, play, *arguments)


def play_episodes(test: Test, env: Env, flags: dict[str, Any]) -> EpisodicRun:
    """Calls `main(env, args)` with `flags` and a seed, and records what it does. Actions must be `Discrete`.

    Raises `Wrong` for a step outside an episode, and for playing on well past the flag `episodes`, if there is one.
    """
    flags = {**flags, "seed": test.seed()}
    with called_with(flags):
        played, returned = record(test, env, "main", flags.get("episodes"), hosted.call_main, flags)

    def again(episodes: int) -> EpisodicRun:
        return play_episodes(test, env, flags | {"episodes": episodes})

    return EpisodicRun(flags, Trace.of(played), returned, env, again if "episodes" in flags else None)
