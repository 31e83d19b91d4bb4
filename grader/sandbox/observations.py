"""How observations cross the channel of a hosted environment."""

from typing import Any

import numpy as np


def packed(observation: Any) -> tuple[Any, ...]:
    """The arguments of `unpacked`. Pickling numpy's own objects would take a quarter to a half of a step's time."""
    if type(observation) is np.int64:
        return int(observation), "int64"
    if type(observation) is np.ndarray and observation.dtype.kind in "biuf":
        return observation.tobytes(), observation.dtype.str, observation.shape
    return (observation,)


def unpacked(content: Any, dtype: str | None = None, shape: tuple[int, ...] | None = None) -> Any:
    if dtype is None:
        return content
    return np.int64(content) if shape is None else np.ndarray(shape, dtype, content).copy()
