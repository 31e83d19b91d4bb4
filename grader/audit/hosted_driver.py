"""The driver for a `main(env, args)` that runs the loop. The environment stays in the grader's process."""

import copy
from typing import Any

import gymnasium

from grader.audit.run import EpisodicRun
from grader.checks.hosting import Host
from grader.checks.test import Test
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox.student import called_with
from grader.sandbox.worker import hosted
from reference.trace import Trace

# A loop that is off by a little gets feedback on all that it did. One that does not end is stopped.
_SPARE_EPISODES = 10
_IGNORES_TRUNCATION = Diagnosis(
    "ignores_truncation",
    "You play on after `truncated`. An episode ends when either `terminated` or `truncated` is true.",
)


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


def play_episodes(test: Test, env: gymnasium.Env[Any, Any], flags: dict[str, Any]) -> EpisodicRun:
    """Calls `main(env, args)` with `flags` and a seed, and records what it does. Actions must be `Discrete`.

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

    def again(episodes: int) -> EpisodicRun:
        return play_episodes(test, env, flags | {"episodes": episodes})

    trace = Trace.of([episode for episode in host.episodes if episode.actions])
    return EpisodicRun(flags, trace, returned, env, again if "episodes" in flags else None)
