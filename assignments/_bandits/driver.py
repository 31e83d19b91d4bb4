"""Plays a student's `main` on a bandit, and rebuilds the run from the logged actions."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.api import ArmsRun, Coin, Test, Trace, Wrong, called_with, tampered

from .environment import SAID_EXPLORE, SAID_GREEDY, play
from .problem import Bandit, Simulation, draw

_Log = tuple[Any, list[int], bytes, list[int], bool]


@dataclass(frozen=True, eq=False, kw_only=True)
class BanditRun(ArmsRun):
    bandit: Bandit
    changed_args: bool  # `main` left `args` other than it found it


def play_bandit(test: Test, bandit: Bandit, flags: dict[str, Any], calls: int = 1) -> BanditRun:
    """Calls `main(env, args)` with `flags`, to which it adds `bandits`, `episode_length`, `episodes` and `seed`.

    With several `calls`, all get the same `args`, and the last counts.
    """
    bandit = replace(bandit, seed=test.seed(63))
    flags = {**flags, "bandits": bandit.arms, "episode_length": bandit.steps, "episodes": 7, "seed": test.seed()}
    with called_with(flags):
        log = test.student.run(play, flags, _for_the_student(bandit), calls, returns=_Log)
        returned, pulled, answers, resets, changed_args = log
        _expect_one_game(bandit, pulled, answers, resets)
    actions, steps = np.array(pulled, np.int64), len(pulled)
    states = draw(bandit).visits[: steps + 1].tolist()
    never = np.zeros(steps, bool)
    rewards = bandit.rewards(actions, resets.count(0))
    said = np.frombuffer(answers, np.uint8, steps)
    said_greedy = said == SAID_GREEDY
    run = BanditRun(
        flags,
        Trace(np.zeros(steps, np.int64), states[:-1], actions, rewards, states[1:], never, never),
        returned,
        env=Simulation(bandit, resets.count(0)),
        again=lambda steps: play_bandit(test, replace(bandit, steps=steps), flags, calls=calls),
        previous=test.last_run,
        unjudged=np.arange(steps) < bandit.warm_up if bandit.warm_up else None,
        coin=Coin(flags.get("epsilon", 0.0), said_greedy | (said == SAID_EXPLORE), said_greedy),
        arms=bandit.arms,
        steps=bandit.steps,
        states=bandit.states,
        bandit=bandit,
        changed_args=changed_args,
    )
    test.last_run = run
    return run


@functools.lru_cache(maxsize=64)
def _for_the_student(bandit: Bandit) -> dict[str, Any]:
    values, offsets, visits = draw(bandit)
    return {
        "steps": bandit.steps,
        "values": values.tolist(),
        "offsets": offsets.T.tolist(),
        "visits": visits.tolist() if bandit.states > 1 else None,
        "coin_seed": bandit.seed + 1,
    }


def _expect_one_game(bandit: Bandit, pulled: list[int], answers: bytes, resets: list[int]) -> None:
    in_range = not pulled or (min(pulled) >= 0 and max(pulled) < bandit.arms)
    if not (in_range and len(pulled) <= min(bandit.step_limit, len(answers))):
        raise tampered("the log of steps is not one that the environment could have kept")
    if len(pulled) <= bandit.steps // 2:
        raise Wrong(f"`main` called env.step {len(pulled)} times. It should play {bandit.steps} steps on `env`.")
    if middle := [step for step in resets if 0 < step < len(pulled)]:
        raise Wrong(f"`main` called env.reset() after step {middle[0]}, which replaces the arms that it has learnt.")
