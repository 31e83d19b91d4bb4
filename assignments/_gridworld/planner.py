"""Holds each round of a student's policy iteration against the round before it.

`main` is called with `steps` = 1, 2, 3, ..., which shows its values and policy after every round. A round is judged
from the student's own previous one, so a tie that went another way changes what is expected later, and costs nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.api import Option, Test, called_with
from reference.arrays import Bools, Floats
from reference.gridworld import GRIDWORLD, STATES
from reference.mdp import FiniteMDP, evaluate_iteratively, state_values

from .answers import ANY_TIE, Answer, action_name, contrast, greedy_choices, read_answer
from .recorder import solve

IN_PLACE = Option("in_place", bool, default=False)  # a sweep reads the values that it has just written

_ROUNDING = 2e-6  # relative to the terms of a sum: some thirty roundings in float32
_LARGEST_VALUE = 1000  # no test has larger ones, so returning them buys no wider tolerance
_MAGNITUDES = FiniteMDP(GRIDWORLD.transitions, np.abs(GRIDWORLD.rewards))


@dataclass(frozen=True)
class Round:
    """What one call of `main` returned, and what the call with one step less did."""

    flags: dict[str, Any]
    before: Answer
    after: Answer
    was_stable: bool  # the round before left the policy as it was
    gamma: float
    sweeps: int | None  # None for exact evaluation
    in_place: bool
    any_tie: bool
    mdp: FiniteMDP = GRIDWORLD


def play_rounds(test: Test, gamma: float, rounds: int, sweeps: int | None = None, after: int = 0) -> list[Round]:
    """Judges `rounds` rounds. Those up to `after` are taken as the student made them."""
    settings = {"gamma": gamma} if sweeps is None else {"gamma": gamma, "iterations": sweeps}
    in_place, any_tie = IN_PLACE.of(test), ANY_TIE.of(test)
    # With the same random numbers in each call, code that breaks ties at random repeats its earlier rounds.
    seed = test.seed()

    def answer(steps: int) -> Answer:
        with called_with(flags := {**settings, "steps": steps}):
            return read_answer(test.student.run(solve, flags, seed))

    before = answer(after) if after else Answer(np.zeros(STATES), np.zeros(STATES, np.int64))
    stable, played = False, []
    for steps in range(after + 1, after + rounds + 1):
        now = answer(steps)
        if after:  # the round before is not known, but code that has stopped gives the same values again
            stable = np.array_equal(before.values, now.values)
        played.append(Round({**settings, "steps": steps}, before, now, stable, gamma, sweeps, in_place, any_tie))
        before, stable = now, np.array_equal(before.policy, now.policy)
    return played


def evaluated(turn: Round) -> Floats:
    values, policy = turn.before
    if turn.sweeps is None:
        return state_values(turn.mdp, policy, turn.gamma)
    return evaluate_iteratively(turn.mdp, policy, turn.gamma, values, turn.sweeps, turn.in_place)


def looked_ahead(turn: Round) -> Floats:
    """From the student's own values, which carry the very noise that decided the student's near-ties."""
    return turn.mdp.look_ahead(turn.after.values, turn.gamma)


def improved(turn: Round) -> Bools:
    sizes = _MAGNITUDES.look_ahead(np.minimum(np.abs(turn.after.values), _LARGEST_VALUE), turn.gamma)
    return greedy_choices(looked_ahead(turn), _ROUNDING * sizes, turn.any_tie)


@dataclass(frozen=True)
class Planner:
    """Policy iteration, right or mistaken. Its two methods object to a round that it could not have made."""

    evaluate: Callable[[Round], Floats] = evaluated
    improve: Callable[[Round], Bools] = improved

    def against_values(self, turn: Round) -> str | None:
        expected, returned = self.evaluate(turn), turn.after.values
        # Rounding errors add up over the sweeps, and a solver's grow with the condition number.
        tolerance = (turn.sweeps or 1 / (1 - turn.gamma)) * (1e-4 + _ROUNDING * np.abs(expected).max())
        if (agree := np.abs(returned - expected) <= tolerance).all():
            return None
        state, steps = agree.argmin(), turn.flags["steps"]
        policy = "the first policy (always up)" if steps == 1 else f"the policy that you return for --steps={steps - 1}"
        return (
            f"Round {steps}: your value of state {state} is {returned[state]:z.4f}, "
            f"but evaluating {policy} gives {expected[state]:z.4f}."
        )

    def against_policy(self, turn: Round) -> str | None:
        allowed, policy = self.improve(turn), turn.after.policy
        if (greedy := allowed[np.arange(STATES), policy]).all():
            return None
        state = greedy.argmin()
        return (
            f"Round {turn.flags['steps']}: in state {state} your policy takes {action_name(policy[state])}, "
            f"but by your own values {contrast(looked_ahead(turn)[state], allowed[state], policy[state])}."
        )
