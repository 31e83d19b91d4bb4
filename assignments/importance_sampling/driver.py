"""Runs a student's `main` on FrozenLake, and makes sure that its episodes are the ones asked for."""

from typing import Any

import numpy as np
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from lake import Slips, record_main

from grader.api import Diagnosis, EpisodicRun, RecordedEpisode, Test, Trace, Wrong, called_with, numbers, tampered

STATES, ACTIONS, MAX_STEPS = 16, 4, 100
BEHAVIOUR = np.full((STATES, ACTIONS), 1 / ACTIONS)
TARGET = np.tile([0, 0.5, 0.5, 0], (STATES, 1))

_LAKE = FrozenLakeEnv()
_Walks = list[tuple[float, list[int]]]

_RESEEDS = Diagnosis(
    "reseeds_every_episode",
    "Every episode starts from the same seed, so the ice always slips alike. Seed the environment once.",
)


def play(test: Test, episodes: int) -> EpisodicRun:
    """What the run `returned` is an array of a value for each state, of integers if the student's was."""
    flags, seed = {"episodes": episodes, "seed": test.seed()}, test.seed(64)
    with called_with(flags):
        returned, walks, standard = test.student.run(record_main, flags, seed, returns=tuple[Any, _Walks, bool])
        if not walks:
            raise Wrong('`main` played no episode. It should make the environment with gym.make("FrozenLake-v1").')
        if not standard:
            raise Wrong("`main` played on another lake than the slippery 4×4 one. Pass no options to gym.make.")
        trace = Trace.of(_whole_episodes(walks, seed, episodes))
        return EpisodicRun(flags, trace, _values(returned), _LAKE, shorter=lambda episodes: play(test, episodes))


def _values(returned: Any) -> Any:
    is_array = isinstance(returned, np.ndarray)
    if is_array and returned.shape == (4, 4):
        returned = returned.ravel()  # the template prints the values as a map, so they may come as one
    values = numbers(returned, (STATES,), "The result of `main`")
    return values.astype(np.int64) if is_array and returned.dtype.kind == "i" else values


def _whole_episodes(walks: _Walks, seed: int, wanted: int) -> list[RecordedEpisode]:
    if not all(0 <= action < ACTIONS for _, actions in walks for action in actions[:MAX_STEPS]):
        raise tampered("an action is out of range")
    replayed = (_replay(actions, Slips(seed, number)) for number, (_, actions) in enumerate(walks))
    episodes = [episode for episode in replayed if episode.over]
    if len(episodes) != wanted:
        left = len(walks) - len(episodes)
        unfinished = f" It left {left:,} others unfinished." if left else ""
        raise Wrong(f"`main` played {len(episodes):,} whole episodes instead of {wanted:,}.{unfinished}")
    if len({first_draw for first_draw, _ in walks}) < wanted / 2:
        raise Wrong("The environment's generator was in the same state at the start of many episodes.", _RESEEDS)
    return episodes


def _replay(actions: list[int], slips: Slips) -> RecordedEpisode:
    episode, state = RecordedEpisode(), 0
    for action in actions[:MAX_STEPS]:
        episode.states.append(state)
        episode.actions.append(action)
        _, state, reward, episode.terminated = slips.choose(_LAKE.P[state][action])
        episode.rewards.append(float(reward))
        if episode.terminated:
            break
    episode.last_state, episode.truncated = state, len(episode.actions) == MAX_STEPS
    return episode
