"""What counts as an action."""

from operator import index
from typing import Any


class InvalidAction(ValueError):
    def __init__(self, action: Any, space: object, reason: str) -> None:
        super().__init__(f"env.step got the action {action!r:.80}, which is not in {space!s:.300}: {reason}.")


def checked_action(action: Any, actions: int) -> int:
    """`action` as an int, for the `step` of an environment that runs in the student's process.

    It takes Python's and numpy's integers, and 0-d integer arrays, from 0 to `actions` - 1. Anything else raises an
    error that the student sees as an invalid action.
    """
    try:
        if 0 <= (number := index(action)) < actions:
            return number
    except TypeError:
        pass
    raise InvalidAction(action, f"Discrete({actions})", f"it takes a whole number from 0 to {actions - 1}")


checked = checked_action
