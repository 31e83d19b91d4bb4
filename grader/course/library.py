"""What the course's `wrappers` and `npfl139` modules offer, in either edition of the Gym API."""

import random
from typing import Any

import gymnasium
import numpy as np

from grader.course import old_gym
from grader.course.evaluation import Env, EvaluationEnv, OldEvaluationEnv
from grader.environments import mountain_car
from grader.environments.cartpole import cartpole_cuts
from grader.environments.discretised import Cuts, Discretise

for _name in ("MountainCar1000-v0", "npfl139/MountainCar1000-v0"):
    gymnasium.register(_name, gymnasium.spec("MountainCar-v0").entry_point, max_episode_steps=mountain_car.MAX_STEPS)


def startup(seed: int | None = None, *args: Any, **kwargs: Any) -> None:
    if seed is not None:
        random.seed(seed)
        np.random.seed(seed)


def course_names(old: bool, angle_range: float) -> dict[str, Any]:
    def discretise(env: Env, separators: Cuts) -> Env:
        if old:
            return old_gym.OldApi(Discretise(old_gym.current_api(env), separators))
        return Discretise(env, separators)

    def old_evaluation(env: Env, *args: Any, **kwargs: Any) -> Env:
        return OldEvaluationEnv(old_gym.current_api(env), *args, **kwargs)

    evaluation = old_evaluation if old else EvaluationEnv
    return {
        "EvaluationEnv": evaluation,
        "EvaluationWrapper": evaluation,
        "DiscretizationWrapper": discretise,
        "DiscreteCartPoleWrapper": lambda env, bins=8: discretise(env, cartpole_cuts(bins, angle_range)),
        "DiscreteMountainCarWrapper": lambda env, bins=24: discretise(env, mountain_car.mountain_car_cuts(bins)),
        "LivePlotWrapper": lambda env, *args, **kwargs: env,
        "require_version": lambda version: None,
        "startup": startup,
    }


def gym_names(old: bool) -> dict[str, Any]:
    names = {name: getattr(gymnasium, name) for name in gymnasium.__all__} | {"__version__": gymnasium.__version__}
    if old:
        wrappers = dict.fromkeys(["Wrapper", "ObservationWrapper", "ActionWrapper", "RewardWrapper"], old_gym.Wrapper)
        names |= wrappers | {"make": old_gym.make}
    return names
