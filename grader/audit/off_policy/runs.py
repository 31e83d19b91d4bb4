"""Runs a student's `main` on FrozenLake, and makes sure that its episodes are the ones asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv

from grader.checks.distribution import fault_under
from grader.checks.test import Test
from grader.checks.values import numbers
from grader.environments.frozen_lake import Record, Slips, Walk, record_main
from grader.errors import Diagnosis, Wrong
from grader.sandbox import crashes
from grader.sandbox.student import called_with
from grader.sandbox.wire import BadEvidence
from reference.arrays import Bools, Floats
from reference.importance_sampling import ImportanceSampling
from reference.monte_carlo import Episode

STATES, ACTIONS, MAX_STEPS = 16, 4, 100
BEHAVIOUR = np.full((STATES, ACTIONS), 1 / ACTIONS)
TARGET = np.tile([0, 0.5, 0.5, 0], (STATES, 1))

_LAKE = FrozenLakeEnv().P

_RESEEDS = Diagnosis(
    "reseeds_every_episode",
    "Every episode starts from the same seed, so the ice always slips alike. Seed the environment once.",
)
_FOLLOWS_TARGET = Diagnosis(
    "acts_on_target_policy",
    "You act by the target policy. Act uniformly on all four actions, and let the weights correct for that.",
)


@dataclass(frozen=True)
class LakeRun:
    """One call of `main`."""

    flags: dict[str, Any]
    episodes: list[Episode]
    values: Floats  # what it returned
    integers: bool = False  # it did so in an array that cannot hold fractions

    def fed_to(self, learner: ImportanceSampling) -> ImportanceSampling:
        for episode in self.episodes:
            learner.update(episode)
        return learner

    @cached_property
    def has_evidence(self) -> Bools:
        """The states from which some return has a weight above 0."""
        return np.array(self.fed_to(ImportanceSampling(TARGET, BEHAVIOUR)).divisors) > 0


def play(test: Test, episodes: int) -> LakeRun:
    flags, seed = {"episodes": episodes, "seed": test.seed()}, test.seed(64)
    with called_with(flags):
        record: Record = test.student.run(record_main, flags, seed, returns=Record)
        played = _valid_episodes(test, record, seed, episodes)
        is_array = isinstance(returned := record.returned, np.ndarray)
        # The template prints the values as a map, so they may come as one.
        values = numbers(
            returned.ravel() if is_array and returned.shape == (4, 4) else returned, (STATES,), "The result of `main`"
        )
        return LakeRun(flags, played, values, is_array and returned.dtype.kind == "i")


def _valid_episodes(test: Test, record: Record, seed: int, wanted: int) -> list[Episode]:
    if not record.walks:
        raise Wrong('`main` played no episode. It should make the environment with gym.make("FrozenLake-v1").')
    if not record.standard:
        raise Wrong("`main` played on another lake than the slippery 4×4 one. Pass no options to gym.make.")
    actions = [action for walk in record.walks for action in walk.actions[:MAX_STEPS]]
    if not all(0 <= action < ACTIONS for action in actions):
        raise crashes.tampered(BadEvidence("an action is out of range"))
    episodes = [each for number, walk in enumerate(record.walks) if (each := _replay(walk, Slips(seed, number)))]
    if len(episodes) != wanted:
        left = len(record.walks) - len(episodes)
        unfinished = f" It left {left:,} others unfinished." if left else ""
        raise Wrong(f"`main` played {len(episodes):,} whole episodes instead of {wanted:,}.{unfinished}")
    if len({walk.first_draw for walk in record.walks}) < wanted / 2:
        raise Wrong("The environment's generator was in the same state at the start of many episodes.", _RESEEDS)
    if fault := fault_under(BEHAVIOUR[0], actions[: wanted * MAX_STEPS], test.spend(), "action"):
        on_target = fault_under(TARGET[0], actions[: wanted * MAX_STEPS], 1e-6) is None
        raise Wrong(f"The behaviour policy should be uniform. {fault}", _FOLLOWS_TARGET if on_target else None)
    return episodes


def _replay(walk: Walk, slips: Slips) -> Episode | None:
    """None if the student left it unfinished."""
    episode, state = Episode(), 0
    for action in walk.actions[:MAX_STEPS]:
        episode.states.append(state)
        episode.actions.append(action)
        _, state, reward, terminated = slips.choose(_LAKE[state][action])
        episode.rewards.append(float(reward))
        if terminated:
            return episode
    return episode if len(walk.actions) >= MAX_STEPS else None
