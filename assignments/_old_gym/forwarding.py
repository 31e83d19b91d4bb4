"""Until Gymnasium 1.0, a wrapper passed unknown attributes inwards. Files from before 2025 rely on that."""

from typing import Any

import gymnasium


def forward_attributes() -> None:
    """Changes the class itself, to reach the student's wrappers and Gymnasium's alike. Only for a student's process."""
    gymnasium.Wrapper.__getattr__ = _from_inside  # type: ignore[attr-defined]


def _from_inside(wrapper: gymnasium.Wrapper[Any, Any, Any, Any], name: str) -> Any:
    if name.startswith("_") or name == "env":
        raise AttributeError(f"'{type(wrapper).__name__}' object has no attribute '{name}'")
    return getattr(wrapper.env if hasattr(wrapper.env, name) else wrapper.unwrapped, name)
