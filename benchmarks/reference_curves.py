"""Records how the threshold assignments' solutions train, for the band behind a student's learning curve.

Training them for each page would take minutes, and a handout holds no solution. Run this after changing one, with the
names of the recordings to renew, or with none for all.
"""

import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from
from grader.checks.threshold import RECORDED_BLOCK
from grader.sandbox.worker.evaluation import Env, EvaluationEnv
from reference.arrays import Floats

with importing_from(BUNDLED / "q_learning"):
    from _npfl.cartpole import DiscreteCartPole
    from _npfl.mountain_car import DiscreteMountainCar, TiledMountainCar

RUNS, EPISODES = 20, 3000
RECORDINGS: dict[str, Callable[[], Env]] = {
    "monte_carlo/training_0.2.csv": partial(DiscreteCartPole, angle_range=0.2),
    "monte_carlo/training_0.5.csv": partial(DiscreteCartPole, angle_range=0.5),
    "q_learning/training.csv": DiscreteMountainCar,
    "q_learning_tiles/training.csv": TiledMountainCar,
}


class _Trained(Exception):
    pass


class _TrainingOnly(EvaluationEnv):
    def reset(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("logging") is False:  # the solution begins to try its greedy policy
            raise _Trained
        return super().reset(*args, **kwargs)


def train(recording: str, seed: int, episodes: int) -> Floats:
    """The mean return of each block of episodes."""
    with mock.patch.dict("sys.modules", wrappers=mock.Mock()):  # only the script block uses it
        solution = runpy.run_path(str((BUNDLED / recording).with_name("solution.py")))
    env = _TrainingOnly(RECORDINGS[recording](), seed, report_each=0)
    with suppress(_Trained):
        solution["main"](env, solution["parser"].parse_args([f"--seed={seed}", f"--episodes={episodes}"]))
    means: Floats = np.reshape(env._episode_returns, (-1, RECORDED_BLOCK)).mean(axis=1)
    return means


if __name__ == "__main__":
    for name in sys.argv[1:] or RECORDINGS:
        episodes = EPISODES // 3 if RECORDINGS[name] is TiledMountainCar else EPISODES  # it learns sooner
        header = f"A row for each run of the solution; a column for the mean return of each {RECORDED_BLOCK} episodes."
        np.savetxt(BUNDLED / name, [train(name, seed, episodes) for seed in range(RUNS)], "%.0f", ",", header=header)
