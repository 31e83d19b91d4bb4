"""What the course's `wrappers` and `npfl139` modules offer, in either edition of the Gym API."""

import random
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np

from grader.course import old_gym
from grader.course.evaluation import Env, EvaluationEnv, OldEvaluationEnv
from grader.environments import mountain_car
from grader.environments.cartpole import cartpole_cuts
from grader.environments.discretised import Cuts, Discretise
from grader.environments.forwarding import forward_attributes

for _name in ("MountainCar1000-v0", "npfl139/MountainCar1000-v0"):
    gymnasium.register(_name, gymnasium.spec("MountainCar-v0").entry_point, max_episode_steps=mountain_car.MAX_STEPS)


def startup(seed: int | None = None, *args: Any, **kwargs: Any) -> None:
    if seed is not None:
        random.seed(seed)
        np.random.seed(seed)


class _OldDiscretise(old_gym.OldApi):
    def __init__(self, env: Env, separators: Cuts) -> None:
        super().__init__(Discretise(old_gym.current_api(env), separators))


class _OldEvaluation(OldEvaluationEnv):
    def __init__(self, env: Env, *args: Any, **kwargs: Any) -> None:
        super().__init__(old_gym.current_api(env), *args, **kwargs)


def course_names(old: bool, angle_range: float) -> dict[str, Any]:
    forward_attributes()
    discretise, evaluation = (_OldDiscretise, _OldEvaluation) if old else (Discretise, EvaluationEnv)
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
    forward_attributes()
    return {name: getattr(gymnasium, name) for name in gymnasium.__all__} | {
        "__version__": gymnasium.__version__,
        "logger": SimpleNamespace(**vars(gymnasium.logger) | {"set_level": lambda level: None, "ERROR": 40}),
        "make": old_gym.make if old else gymnasium.make,
        "Wrapper": old_gym.Wrapper,
        "ActionWrapper": old_gym.ActionWrapper,
        "RewardWrapper": old_gym.RewardWrapper,
        "ObservationWrapper": old_gym.OldObservationWrapper if old else old_gym.ObservationWrapper,
    }
