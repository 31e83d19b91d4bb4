"""Records what a student does on the FrozenLake that their own code makes, and decides how they slip.

Of a random walker's episodes on the real lake, fewer than one in a hundred end in a reward that importance sampling can
use, and all estimators agree on the rest. So here the ice mostly slips towards the goal. Each slip is still one that
the real lake makes, so an estimator that works from its episodes cannot tell the difference.
"""

import random
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from msgspec import Struct

from grader.environments.forwarding import forward_attributes
from grader.sandbox.worker.actions import checked

LUCK = 0.85  # the share of slips that go the best way; the others are left to chance

Transition = tuple[float, int, float, bool]  # Gymnasium's: probability, next state, reward, terminated


class Walk(Struct, array_like=True):
    """One episode. The judge works out its states and rewards for itself."""

    first_draw: float  # of the environment's own generator: it repeats if every episode gets the same seed
    actions: list[int]


class Record(Struct, array_like=True):
    walks: list[Walk]
    standard: bool  # every lake walked on was the slippery 4×4 one
    returned: Any = None


class Slips:
    """The luck of one episode, which is the same however episodes are interleaved."""

    def __init__(self, seed: int, episode: int) -> None:
        self._random = random.Random(seed << 32 | episode).random

    def choose(self, transitions: list[Transition]) -> Transition:
        if self._random() < LUCK:
            # The goal is in the last corner. Of the moves that do not end in a hole, take the one furthest on.
            return max(transitions, key=lambda move: (move[2], not move[3], move[1]))
        return transitions[int(self._random() * len(transitions))]


def record_main(program: Any, flags: Mapping[str, Any], seed: int) -> Record:
    """Calls `main(args)`. The class itself is changed, to reach a lake however and whenever it was made."""
    record, standard = Record([], standard=True), FrozenLakeEnv().P

    def reset(lake: Any, *, seed: int | None = None, options: Any = None) -> Any:
        gymnasium.Env.reset(lake, seed=seed)
        lake.s, lake.lastaction, lake.recording = int(lake.initial_state_distrib.argmax()), None, None
        return lake.s, {"prob": 1}

    def step(lake: Any, action: Any) -> Any:
        action = lake.lastaction = checked(action, 4)
        if lake.recording is None:
            record.standard &= lake.s == 0 and standard == lake.P
            lake.recording = Walk(lake.np_random.random(), []), Slips(seed, len(record.walks))
            record.walks.append(lake.recording[0])
        walk, slips = lake.recording
        walk.actions.append(action)
        probability, lake.s, reward, terminated = slips.choose(lake.P[lake.s][action])
        return lake.s, reward, terminated, False, {"prob": probability}

    for name, replacement in {"reset": reset, "step": step, "recording": None}.items():
        setattr(FrozenLakeEnv, name, replacement)
    forward_attributes()
    record.returned = program.main(flags)
    return record
