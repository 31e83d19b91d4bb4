"""What the fast control tasks share: plain floats inside, and the course's binned states outside."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from _npfl.binning import Cuts, Tilings, binned_space, unrounded_edge


class DiscretisedEnv(gymnasium.Env[Any, Any]):
    """A state number has one digit for each variable, the first most significant. A value on a cut goes up."""

    state: tuple[float, ...]

    def __init__(self, name: str, cuts: Cuts, actions: int, max_steps: int, goal: float) -> None:
        self.observation_space = space = binned_space(cuts)
        self.action_space = gymnasium.spaces.Discrete(actions)
        own_class: Any = type(self)
        self.spec = EnvSpec(name, own_class, goal, max_episode_steps=max_steps)
        self._separators = cuts
        self._edges = [[unrounded_edge(float(cut)) for cut in each] for each in cuts]
        self._numbers = list(np.arange(space.n, dtype=np.int64))  # the course's states are numpy integers
        self._max_steps = self._steps_left = max_steps
        self._unbinned: Unbinned | None = None

    @property
    def unbinned(self) -> "Unbinned":
        if self._unbinned is None:
            self._unbinned = Unbinned(self)
        return self._unbinned

    env = unbinned  # in the course, the binning is a wrapper, and students look beneath it

    def _start(self, options: dict[str, Any] | None, low: float, high: float, size: int) -> list[float]:
        """Begins an episode, and draws its first values. As in Gymnasium, `options` may move their bounds."""
        self._steps_left = self._max_steps
        if options:
            low, high = float(options.get("low", low)), float(options.get("high", high))
        values: list[float] = self.np_random.uniform(low, high, size).tolist()
        return values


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


class Discretise(gymnasium.ObservationWrapper[Any, Any, Any]):
    """The same bins or tiles around any environment, for those that students build themselves."""

    def __init__(self, env: gymnasium.Env[Any, Any], separators: Cuts, tiles: int | None = None) -> None:
        super().__init__(env)
        self._separators = separators
        self._tiles = tiles
        self._tilings = Tilings([np.asarray(each, float) for each in separators], tiles or 1)
        self.observation_space = self._tilings.space if tiles else binned_space(separators)

    def observation(self, observation: Any) -> Any:
        cells = self._tilings.cells(observation)
        return cells if self._tiles else cells[0]
