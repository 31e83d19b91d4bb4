"""MountainCar, in bins or tiles. The arithmetic is in Gymnasium's order, so that the two agree to the last bit."""

import dataclasses
from bisect import bisect_right
from math import cos
from typing import Any

from _npfl.binning import Cuts, Tilings, even_cuts
from _npfl.discretised import DiscretisedEnv
from grader.api import checked_action

_LEFT_WALL, _RIGHT_WALL = -1.2, 0.6
_GOAL = 0.5
_MAX_SPEED = 0.07
_FORCE = 0.001
_GRAVITY = 0.0025
MAX_STEPS = 1000  # the course's limit; Gymnasium's own is 200


def mountain_car_cuts(bins: int | None = None, tiles: int | None = None) -> Cuts:
    if bins is None:
        bins = 24 if tiles is None or tiles <= 1 else 12 if tiles <= 3 else 8
    return even_cuts([(_LEFT_WALL, _RIGHT_WALL), (-_MAX_SPEED, _MAX_SPEED)], bins)


class DiscreteMountainCar(DiscretisedEnv):
    def __init__(self, bins: int = 24) -> None:
        super().__init__("MountainCar1000-v0", mountain_car_cuts(bins), actions=3, max_steps=MAX_STEPS, goal=-110.0)
        self._bins = bins
        self.state = (0.0, 0.0)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        [position] = self._start(options, -0.6, -0.4, size=1)
        return self._enter(position, 0.0), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        position, velocity = self.state
        velocity += (checked_action(action, 3) - 1) * _FORCE + cos(3 * position) * -_GRAVITY
        if not -_MAX_SPEED <= velocity <= _MAX_SPEED:
            velocity = _MAX_SPEED if velocity > 0 else -_MAX_SPEED
        position += velocity
        if position <= _LEFT_WALL:
            position, velocity = _LEFT_WALL, max(velocity, 0.0)
        elif position > _RIGHT_WALL:
            position = _RIGHT_WALL
        self._steps_left = left = self._steps_left - 1
        return self._enter(position, velocity), -1.0, position >= _GOAL and velocity >= 0, left <= 0, {}

    def _enter(self, position: float, velocity: float) -> Any:
        self.state = position, velocity
        positions, velocities = self._edges
        return self._numbers[bisect_right(positions, position) * self._bins + bisect_right(velocities, velocity)]


class TiledMountainCar(DiscreteMountainCar):
    """A state is an array with the number of one cell in each of `tiles` grids."""

    def __init__(self, tiles: int = 8) -> None:
        cuts = mountain_car_cuts(tiles=tiles)
        super().__init__(bins=len(cuts[0]) + 1)
        tilings = Tilings(cuts, tiles)
        self.observation_space = tilings.space
        self.spec = dataclasses.replace(self.spec, kwargs={"tiles": tiles})  # type: ignore[type-var]
        self._tiles = tiles
        self._positions, self._position_parts = tilings.table(0)
        self._velocities, self._velocity_parts = tilings.table(1)

    def _enter(self, position: float, velocity: float) -> Any:
        self.state = position, velocity
        position_part = self._position_parts[bisect_right(self._positions, position)]
        return position_part + self._velocity_parts[bisect_right(self._velocities, velocity)]
