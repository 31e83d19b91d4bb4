"""What the four gridworld assignments share: the result of `main`, and which actions an improved policy may take."""

from typing import Any, NamedTuple

import numpy as np

from grader.api import TIE_TOLERANCE, Option, Wrong, numbers, show
from reference.arrays import Bools, Floats, Ints
from reference.gridworld import ACTIONS, MOVES, STATES

ANY_TIE = Option("any_tie", bool, default=False)  # otherwise the first of equally good actions must be taken

FIRST_POLICY: Bools = np.eye(ACTIONS, dtype=bool)[[0] * STATES]
USUAL_GAMMAS = (0.9, 0.95, 0.99)

HARD_CODED_GAMMA = "gamma_hard_coded", "You discount by a fixed number. Use args.gamma."
LATER_TIES = (
    "ties_not_lowest",
    "Among equally good actions you take a later one. Take the first within 1e-6 of the best.",
)
CONSTANT_START = (
    "best_search_from_constant",
    "Your search for the best action finds nothing better than the one that it starts with. Start the best value from "
    "minus infinity, not from a constant, and count only values within 1e-6 of the best as tied.",
)


class Answer(NamedTuple):
    values: Floats
    policy: Ints


def read_answer(returned: Any) -> Answer:
    parts = returned.tolist() if isinstance(returned, np.ndarray) else returned
    if not isinstance(parts, list) or len(parts) != 2:
        raise Wrong(f"`main` should return the values and the policy, but it returned {show(returned)}.")
    values = numbers(_by_state(parts[0]), (STATES,), "The first result of `main`, the values,")
    policy = numbers(_by_state(parts[1]), (STATES,), "The second result of `main`, the policy,")
    if not (possible := np.abs(values) < 1e100).all():
        raise Wrong(f"`main` returned the value {values[possible.argmin()]} for state {possible.argmin()}.")
    if not (valid := np.isin(policy, range(ACTIONS))).all():
        raise Wrong(
            f"The policy that `main` returned has {policy[valid.argmin()]:g} for state {valid.argmin()}, "
            f"but an action is a whole number from 0 to {ACTIONS - 1}."
        )
    return Answer(values, policy.astype(np.int64))


def _by_state(table: Any) -> Any:
    """The course only ever looks up `table[state]`, so a dictionary serves as well as a list."""
    is_complete = isinstance(table, dict) and table.keys() == set(range(STATES))
    return [table[state] for state in range(STATES)] if is_complete else table


def greedy_choices(values: Floats, error: Floats, any_tie: bool) -> Bools:
    """The actions that a correct improvement could pick, if rounding may move each of the `values` by its `error`.

    However wide its tolerance, code that takes the first of tied actions never passes over one that is surely no worse.
    """
    low, high = values - error, values + error
    allowed: Bools = high >= low.max(axis=-1, keepdims=True) - TIE_TOLERANCE
    if not any_tie:
        allowed[..., 1:] &= high[..., 1:] > np.maximum.accumulate(low, axis=-1)[..., :-1]
    return allowed


def searched_from(constant: float, values: Floats, greedy: Bools, otherwise: Bools) -> Bools:
    """The choices of a search that starts with `constant` as the best value, and `otherwise` as the best action."""
    lead = values.max(axis=-1, keepdims=True) - constant
    allowed: Bools = (greedy & (lead > -TIE_TOLERANCE)) | (otherwise & (lead < TIE_TOLERANCE))
    return allowed


def action_name(action: int) -> str:
    return f"action {action} ({list(MOVES)[action]})"


def contrast(values: Floats, allowed: Bools, action: int) -> str:
    """Says why `action` is not among those `allowed` in a state with these action values."""
    best = int(np.where(allowed, values, -np.inf).argmax())
    if values[best] - values[action] <= TIE_TOLERANCE:
        return f"{action_name(best)} is as good ({values[best]:z.4f}) and comes first"
    return f"{action_name(best)} is better ({values[best]:z.4f} against {values[action]:z.4f})"
