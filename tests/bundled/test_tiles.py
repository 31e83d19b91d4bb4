"""The tile coders of q_learning_tiles."""

import gymnasium
import numpy as np
import pytest

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from

with importing_from(BUNDLED / "q_learning_tiles"):
    from _npfl.discretised import Discretise
    from _npfl.mountain_car import TiledMountainCar, mountain_car_cuts


def stated_tiles(observation, tiles):
    """The rule of the task, one tiling at a time."""
    bins = 24 if tiles == 1 else 12 if tiles <= 3 else 8
    cells = []
    for tiling in range(tiles):
        cell = 0
        for variable, ends in enumerate([(-1.2, 0.6), (-0.07, 0.07)]):
            cuts = np.linspace(*ends, bins + 1)[1:-1]
            width = cuts[1] - cuts[0]
            value = float(observation[variable]) + (tiling * (2 * variable + 1)) % tiles * (width / tiles)
            digit = bins if tiling and value > cuts[-1] + width else np.digitize(value, cuts)
            cell = cell * (bins + bool(tiling)) + digit
        cells.append(cell + (tiling and bins**2 + (tiling - 1) * (bins + 1) ** 2))
    return cells


@pytest.mark.parametrize(("tiles", "weights"), [(1, 576), (3, 482), (8, 631), (13, 1036)])
def test_both_tile_coders_follow_the_stated_rule(tiles, weights):
    fast, wrapper = (
        TiledMountainCar(tiles),
        Discretise(gymnasium.make("MountainCar-v0"), mountain_car_cuts(tiles=tiles), tiles),
    )
    assert fast.observation_space == wrapper.observation_space and fast.observation_space.nvec[-1] == weights
    rng = np.random.default_rng(0)
    positions, velocities = (
        [*edges, *np.nextafter(edges, -1), *ends]
        for edges, ends in [(fast._positions, (-1.2, 0.6)), (fast._velocities, (-0.07, 0, 0.07))]
    )
    points = [(each, rng.choice(velocities)) for each in positions] + [
        (rng.choice(positions), each) for each in velocities
    ]
    for point in points:
        observation = np.float32(point)
        cells = fast._enter(*point)
        assert cells.dtype == np.int64
        assert cells.tolist() == wrapper.observation(observation).tolist() == stated_tiles(observation, tiles)
