"""How actions cross the channel of a hosted environment.

Both ends check an action: the student's to explain a refusal, and the judge's because it trusts nothing.
"""

from collections.abc import Mapping
from operator import index
from typing import Any

import numpy as np
from gymnasium import Space, spaces

_ARRAY_SPACES = spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary


def can_carry(space: Space[Any]) -> bool:
    """Whether `member_of` knows this kind of space."""
    if isinstance(space, spaces.Tuple):
        return all(map(can_carry, space.spaces))
    if isinstance(space, spaces.Dict):
        return all(map(can_carry, space.spaces.values()))
    return isinstance(space, (spaces.Discrete, spaces.Text, *_ARRAY_SPACES))


def numbered_actions(space: Space[Any]) -> int:
    """How many actions there are, if they are numbered from 0. Otherwise 0."""
    return int(space.n) if isinstance(space, spaces.Discrete) and space.start == 0 else 0


def member_of(space: Space[Any], value: Any) -> Any:
    """`value` with the space's own types and shapes. Raises ValueError, with the reason, if it is not in the space."""
    if isinstance(space, spaces.Discrete):
        return _whole_number(value, int(space.start), int(space.start + space.n - 1))
    if isinstance(space, _ARRAY_SPACES):
        return _array(space, value)
    if isinstance(space, spaces.Tuple):
        is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim > 0)
        if not is_sequence or len(value) != len(space.spaces):
            raise ValueError(f"it must be a tuple of {len(space.spaces)} parts")
        return tuple(member_of(inner, part) for inner, part in zip(space.spaces, value, strict=True))
    if isinstance(space, spaces.Dict):
        if not isinstance(value, Mapping) or set(value) != set(space.spaces):
            raise ValueError(f"it must be a dictionary with the keys {list(space.spaces)}")
        return {key: member_of(inner, value[key]) for key, inner in space.spaces.items()}
    if not space.contains(value):
        raise ValueError("it lies outside")
    return value


def _whole_number(value: Any, low: int, high: int) -> int:
    try:
        if low <= (number := index(value)) <= high:
            return number
    except TypeError:
        pass
    raise ValueError(f"it takes a whole number from {low} to {high}")


def _array(space: spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary, value: Any) -> Any:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:  # such as a tensor that is part of a graph
        raise ValueError(f"it cannot be read as an array ({error})") from None
    if array.dtype.kind not in "biuf":
        raise ValueError("it must hold numbers")
    # Axes of length one, such as that of a batch of one, are forgiven.
    if array.squeeze().shape != tuple(length for length in space.shape if length != 1):
        raise ValueError(f"its shape is {array.shape}, not {space.shape}")
    if not np.isfinite(array).all():
        raise ValueError("it holds NaN or infinity")
    array = array.reshape(space.shape)
    low, high = _bounds(space)
    if np.issubdtype(space.dtype, np.floating):
        # Gymnasium's control tasks clip too, so a policy with Gaussian noise works there as it is.
        array = array.clip(low, high)
    elif (array.dtype.kind == "f" and (array % 1).any()) or (array < low).any() or (array > high).any():
        raise ValueError("it must hold whole numbers within the bounds")
    return np.array(array, space.dtype)


def _bounds(space: spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    return 0, 1
