"""What the fast control tasks share: plain floats inside, and the course's binned states outside."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

Cuts = list[NDArray[np.float64]]


def even_cuts(ranges: Sequence[tuple[float, float]], bins: int) -> Cuts:
    """The inner edges of `bins` equal bins over each range."""
    return [np.linspace(low, high, bins + 1)[1:-1] for low, high in ranges]


def unrounded_edge(cut: float) -> float:
    """The least float whose float32 rounding reaches `cut`.

    The course bins Gymnasium's float32 observations. Moving the edges once spares a cast on every step.
    """
    above = np.float32(cut)
    if float(above) < cut:
        above = np.nextafter(above, np.float32(np.inf))
    halfway = (float(above) + float(np.nextafter(above, np.float32(-np.inf)))) / 2
    return halfway if np.float32(halfway) == above else math.nextafter(halfway, math.inf)


class DiscretisedEnv(gymnasium.Env[np.int64, Any]):
    """A state number has one digit for each variable, the first most significant. A value on a cut goes up."""

    def __init__(self, name: str, cuts: Cuts, actions: int, max_steps: int, goal: float) -> None:
        states = math.prod(len(each) + 1 for each in cuts)
        self.observation_space = Discrete(states)
        self.action_space = Discrete(actions)
        self.spec = EnvSpec(name, f"{type(self).__module__}:{type(self).__name__}", goal, max_episode_steps=max_steps)
        self._separators = cuts
        self._edges = [[unrounded_edge(float(cut)) for cut in each] for each in cuts]
        self._numbers = list(np.arange(states, dtype=np.int64))  # the course's states are numpy integers
        self._max_steps = self._steps_left = max_steps

    @cached_property
    def env(self) -> "Unbinned":
        """In the course, the binning is a wrapper, and students look beneath it."""
        return Unbinned(self)


class Unbinned(gymnasium.Env[Any, Any]):
    """A `DiscretisedEnv` as Gymnasium's own class shows it: the same running state, and the task's constants."""

    def __init__(self, binned: Any) -> None:
        original = gymnasium.make(binned.spec.id.replace("MountainCar1000", "MountainCar")).unwrapped
        vars(self).update(vars(original))
        self.spec, self._max_episode_steps, self._binned = binned.spec, binned._max_steps, binned

    def reset(self, **kwargs: Any) -> Any:
        self._binned.reset(**kwargs)
        return self.state.astype(np.float32), {}

    def step(self, action: Any) -> Any:
        outcome = self._binned.step(action)
        return self.state.astype(np.float32), *outcome[1:]

    @property
    def state(self) -> NDArray[np.float64]:
        return np.array(self._binned.state)

    @state.setter
    def state(self, state: Any) -> None:
        self._binned.state = tuple(map(float, state))


class Discretise(gymnasium.ObservationWrapper[np.int64, Any, Any]):
    """The same binning around any environment, for those that students build themselves."""

    def __init__(self, env: gymnasium.Env[Any, Any], separators: Cuts) -> None:
        super().__init__(env)
        self._separators = separators
        self._shape = [len(cuts) + 1 for cuts in separators]
        self.observation_space = Discrete(math.prod(self._shape))

    def observation(self, observation: Any) -> np.int64:
        state = np.int64(0)
        for value, cuts, bins in zip(observation, self._separators, self._shape, strict=True):
            state = state * bins + np.digitize(value, cuts)
        return state
