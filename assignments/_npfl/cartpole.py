"""Discretised CartPole-v1. The arithmetic is in Gymnasium's order, so that the two agree to the last bit."""

from bisect import bisect_right
from math import cos, pi, sin
from typing import Any

import numpy as np

from _npfl.binning import Cuts, even_cuts
from _npfl.discretised import DiscretisedEnv
from grader.api import checked_action

_GRAVITY = 9.8
_POLE_MASS = 0.1
_TOTAL_MASS = _POLE_MASS + 1.0
_HALF_LENGTH = 0.5
_POLE_MOMENT = _POLE_MASS * _HALF_LENGTH
_FORCE = 10.0
_SECONDS = 0.02
_MAX_POSITION = 2.4
_MAX_ANGLE = 12 * 2 * pi / 360


def cartpole_cuts(bins: int = 8, angle_range: float = 0.2) -> Cuts:
    return even_cuts([(-2.4, 2.4), (-3, 3), (-angle_range, angle_range), (-2, 2)], bins)


class DiscreteCartPole(DiscretisedEnv):
    def __init__(self, bins: int = 8, angle_range: float = 0.2) -> None:
        super().__init__("CartPole-v1", cartpole_cuts(bins, angle_range), actions=2, max_steps=500, goal=475.0)
        self._bins = bins
        self.state = (0.0, 0.0, 0.0, 0.0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.int64, dict[str, Any]]:
        super().reset(seed=seed)
        return self._enter(*self._start(options, -0.05, 0.05, size=4)), {}

    def step(self, action: Any) -> tuple[np.int64, float, bool, bool, dict[str, Any]]:
        force = _FORCE if checked_action(action, 2) else -_FORCE
        position, velocity, angle, spin = self.state
        cosine, sine = cos(angle), sin(angle)
        push = (force + _POLE_MOMENT * (spin * spin) * sine) / _TOTAL_MASS
        spin_change = (_GRAVITY * sine - cosine * push) / (
            _HALF_LENGTH * (4.0 / 3.0 - _POLE_MASS * (cosine * cosine) / _TOTAL_MASS)
        )
        position += _SECONDS * velocity
        velocity += _SECONDS * (push - _POLE_MOMENT * spin_change * cosine / _TOTAL_MASS)
        angle += _SECONDS * spin
        spin += _SECONDS * spin_change
        self._steps_left = left = self._steps_left - 1
        fallen = not (-_MAX_ANGLE <= angle <= _MAX_ANGLE and -_MAX_POSITION <= position <= _MAX_POSITION)
        return self._enter(position, velocity, angle, spin), 1.0, fallen, left <= 0, {}

    def _enter(self, position: float, velocity: float, angle: float, spin: float) -> np.int64:
        self.state = position, velocity, angle, spin
        positions, velocities, angles, spins = self._edges
        bins = self._bins
        cart = bisect_right(positions, position) * bins + bisect_right(velocities, velocity)
        return self._numbers[(cart * bins + bisect_right(angles, angle)) * bins + bisect_right(spins, spin)]
