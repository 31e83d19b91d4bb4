"""The driver for a `main(args)` that builds its own environment."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from grader.audit.run import EpisodicRun
from grader.checks.test import Test
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox import crashes
from grader.sandbox.student import called_with
from grader.sandbox.wire import BadEvidence
from grader.sandbox.worker.answering import Answer, Env, Played, Recording, record_main
from reference.trace import RecordedEpisode, Trace

_RESEEDS = Diagnosis(
    "reseeds_every_episode",
    "Every episode starts from the same seed, so all of them have the same luck. Seed the environment once.",
)
_MAY_EVALUATE = (
    "The code plays more episodes than it is asked for. If it only evaluates in the others, it may be right. "
    "Evaluate in an environment from another `gym.make`, or set the points by hand."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class _RunWithExtras(EpisodicRun):
    """It has more episodes than were asked for, and nothing shows which of them the code learnt from."""

    learns_unasked: Callable[[], bool]

    @contextmanager
    def shown_on_failure(self) -> Iterator[None]:
        try:
            with super().shown_on_failure():
                yield
        except Wrong as wrong:
            if not self.learns_unasked():
                wrong.doubt = _MAY_EVALUATE
            raise


def play_own_env(
    test: Test,
    name: str,
    make_env: Callable[[], Env],
    flags: dict[str, Any],
    *,
    max_episode_steps: int | None = None,
    options: Mapping[str, Any] | None = None,
    refuse_reseeding: bool = False,
) -> EpisodicRun:
    """Calls `main(args)` with `flags` and a seed, answers its `gym.make(name)` with `make_env()`, and returns the run.

    The environment runs in the student's process, and the grader replays the recorded actions in another one. So the
    seed given to `reset` must decide all its luck, and its actions must be `Discrete`. Episodes are cut after
    `max_episode_steps`. `options` are the keywords, with their values, that `gym.make` may be given. With
    `refuse_reseeding`, code that gives the same seed to every episode is wrong.
    """
    env = make_env()
    if not isinstance(env.action_space, Discrete) or env.action_space.start:
        raise TypeError(f"The environment needs Discrete actions that start at 0, not {env.action_space}.")
    flags = {**flags, "seed": test.seed()}
    answer = Answer(name, make_env, max_episode_steps, options or {}, test.seed(63))
    with called_with(flags):
        recording: Recording = test.student.run(record_main, flags, answer, returns=Recording)
        played = _for_learning(recording.episodes, flags.get("episodes"))
        if not played:
            raise Wrong(f'`main` played no episode. It should play in the environment from gym.make("{name}").')
        for episode in played.values():
            if episode.other_options:
                raise Wrong(f'gym.make("{name}") was given `{episode.other_options[0]:.40}`, which changes the task.')
        if refuse_reseeding and len({episode.first_draw for episode in played.values()}) < len(played) / 2:
            raise Wrong("The environment's generator was in the same state at the start of many episodes.", _RESEEDS)
    episodes = [_replay(answer, env, number, episode.actions) for number, episode in played.items()]

    def again(length: int) -> EpisodicRun:
        return play_own_env(
            test,
            name,
            make_env,
            {**flags, "episodes": length},
            max_episode_steps=max_episode_steps,
            options=options,
            refuse_reseeding=refuse_reseeding,
        )

    trace = Trace.of(episodes)
    if len(episodes) <= flags.get("episodes", len(episodes)):
        return EpisodicRun(flags, trace, recording.returned, env, again)
    learns_unasked = functools.cache(lambda: _learns_unasked(test, flags, answer))
    return _RunWithExtras(flags, trace, recording.returned, env, again, learns_unasked=learns_unasked)


def _learns_unasked(test: Test, flags: dict[str, Any], answer: Answer) -> bool:
    """Whether a call for no episodes still fills the table, as with a fixed number of them, or one too many."""
    try:
        returned = test.student.run(record_main, flags | {"episodes": 0}, answer, returns=Recording).returned
    except Failure:
        return False
    return len(set(_floats_in(returned))) > 1


def _floats_in(table: Any) -> Iterator[float]:
    if isinstance(table, np.ndarray):
        table = np.unique(table)[:2].tolist()
    if isinstance(table, dict | list):
        for part in table.values() if isinstance(table, dict) else table:
            yield from _floats_in(part)
    elif isinstance(table, int | float) and table == table:  # NaN stands for an entry that was never learnt
        yield table


def _for_learning(episodes: list[Played], wanted: int | None) -> dict[int, Played]:
    """The episodes by their numbers. If one environment had just as many as were asked for, others only evaluated."""
    begun = {number: episode for number, episode in enumerate(episodes) if episode.actions}
    by_env: dict[int, dict[int, Played]] = {}
    for number, episode in begun.items():
        by_env.setdefault(episode.env_number, {})[number] = episode
    return next((own for own in by_env.values() if len(own) == wanted), begun)


def _replay(answer: Answer, env: Env, number: int, actions: list[int]) -> RecordedEpisode:
    episode = RecordedEpisode(last_state=answer.start(env, number)[0])
    allowed = range(env.action_space.n)  # type: ignore[attr-defined]
    for action in actions:
        if episode.over or action not in allowed:
            raise crashes.tampered(BadEvidence("a recorded action cannot have been played"))
        episode.states.append(episode.last_state)
        episode.actions.append(action)
        episode.last_state, reward, episode.terminated, truncated, _ = env.step(action)
        episode.rewards.append(float(reward))
        episode.truncated = truncated or len(episode.actions) == answer.max_episode_steps
    return episode
