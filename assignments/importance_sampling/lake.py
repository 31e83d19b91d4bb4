"""Records what a student does on the FrozenLake that their own code makes, and decides how they slip.

Of a random walker's episodes on the real lake, fewer than one in a hundred end in a reward that importance sampling can
use, and all estimators agree on the rest. So here the ice mostly slips towards the goal. Each slip is still one that
the real lake makes, so an estimator that works from its episodes cannot tell the difference.
"""

import random
import threading
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv

from _old_gym.forwarding import forward_attributes
from grader.api import checked_action

LUCK = 0.85  # the share of slips that go the best way; the others are left to chance

Transition = tuple[float, int, float, bool]  # Gymnasium's: probability, next state, reward, terminated


class Slips:
    """The luck of one episode, which is the same however episodes are interleaved."""

    def __init__(self, seed: int, episode: int) -> None:
        self._random = random.Random(seed << 32 | episode).random

    def choose(self, transitions: list[Transition]) -> Transition:
        if self._random() < LUCK:
            # The goal is in the last corner. Of the moves that do not end in a hole, take the one furthest on.
            return max(transitions, key=lambda move: (move[2], not move[3], move[1]))
        return transitions[int(self._random() * len(transitions))]


def record_main(program: Any, flags: Mapping[str, Any], seed: int) -> list[Any]:
    """Calls `main(args)`. The class itself is changed, to reach a lake however and whenever it was made.

    Returns the result, the walks, and whether every lake walked on was the slippery 4×4 one. A walk has its actions,
    and a draw of the environment's own generator, which repeats if every episode gets the same seed.
    """
    walks: list[tuple[float, list[int]]] = []
    other_lakes: list[Any] = []
    standard, numbering = FrozenLakeEnv().P, threading.Lock()

    def reset(lake: Any, *, seed: int | None = None, options: Any = None) -> Any:
        gymnasium.Env.reset(lake, seed=seed)
        lake.s, lake.lastaction, lake.recording = int(lake.initial_state_distrib.argmax()), None, None
        return lake.s, {"prob": 1}

    def begin_walk(lake: Any) -> None:
        if lake.s != 0 or standard != lake.P:
            other_lakes.append(lake)
        with numbering:
            lake.recording = [], Slips(seed, len(walks))
            walks.append((lake.np_random.random(), lake.recording[0]))

    def step(lake: Any, action: Any) -> Any:
        action = lake.lastaction = checked_action(action, 4)
        if lake.recording is None:
            begin_walk(lake)
        actions, slips = lake.recording
        actions.append(action)
        probability, lake.s, reward, terminated = slips.choose(lake.P[lake.s][action])
        return lake.s, reward, terminated, False, {"prob": probability}

    for name, replacement in {"reset": reset, "step": step, "recording": None}.items():
        setattr(FrozenLakeEnv, name, replacement)
    forward_attributes()
    return [program.main(flags), walks, not other_lakes]
