"""Finds the line at fault in a planner: the one that computed the wrong entry of its result, in the smallest call."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from grader.api import Failure, FaultyLine, Test, close, watch
from reference.arrays import Floats
from reference.gridworld import ACTIONS, STATES

from .answers import Answer, action_name, contrast, read_answer
from .planner import Planner, Round, evaluated, improved, looked_ahead, play_rounds
from .recorder import solve

if TYPE_CHECKING:
    from grader.api import Recording

_SHAPES = (STATES,), (ACTIONS,), (STATES, ACTIONS), (STATES, STATES), (STATES, ACTIONS, STATES)
_TOLERANCE = 1e-3
_FEW_ROUNDS = 3


def locate_evaluation(test: Test, failed: Round) -> FaultyLine | None:
    turn, recording = _watched(test, _smallest(test, failed, Planner().against_values))
    values, due = turn.after.values, evaluated(turn)
    tables = [table for table in recording.tables if table.shape == (STATES,)]
    if not (results := [table for table in tables if np.array_equal(table.before(), values)]):
        returned = recording.last_return()
        return (
            None if returned is None or not _was_reached(recording, due) else recording.blame(returned, _NOT_RETURNED)
        )
    if found := _forgetting(turn, recording) or _other_sweeps(turn, recording) or _stopping(turn, recording):
        return found
    returned = recording.last_return()
    names = set() if returned is None else recording.variables_read(returned)
    table = min(results, key=lambda each: (each.variable not in names, each.holds_integers))
    wrong = np.flatnonzero(~close(values, due, 1e-4)).tolist()
    rewritten = [state for state in wrong if values[state] != turn.before.values[state]]
    # In-place sweeps pass an error on, so the entry that was written first is the one to show.
    moments = {state: recording.original(table.last_write(state) or 0, state) for state in rewritten}
    state = min(moments, key=moments.__getitem__, default=wrong[0])
    execution = recording.writes[moments[state]].execution if rewritten else recording.last_store(table, state)
    if execution is None or execution < 0:
        return None
    outcome = "made" if rewritten else "left"
    text = (
        f"{_call(turn)}, this line {outcome} {table.label(state)} {values[state]:z.4f}. It should be {due[state]:z.4f}."
    )
    culprit = _wrong_ingredient(turn, recording, execution, _parts_of_evaluation(turn))
    return culprit or recording.blame(execution, text, _outcomes(turn, state))


def locate_improvement(test: Test, failed: Round) -> FaultyLine | None:
    turn, recording = _watched(test, _smallest(test, failed, Planner().against_policy))
    policy, allowed, worth = turn.after.policy, improved(turn), looked_ahead(turn)
    tables = [table for table in recording.tables if np.array_equal(table.before(), policy)]
    wrong = np.flatnonzero(~allowed[np.arange(STATES), policy]).tolist()
    if not (tables and wrong):
        return None
    table, state = tables[0], max(wrong, key=lambda state: policy[state] != turn.before.policy[state])
    if policy[state] != turn.before.policy[state]:
        execution: int | None = recording.writes[recording.original(table.last_write(state) or 0, state)].execution
    else:
        execution = recording.last_store(table, state)
    if execution is None or execution < 0:
        return None
    text = (
        f"{_call(turn)}, this line chose {action_name(policy[state])} for state {state}, but by your own values "
        f"{contrast(worth[state], allowed[state], policy[state])}."
    )
    parts = [*_parts_of_the_model(turn), worth, worth[state]]
    return _wrong_ingredient(turn, recording, execution, parts) or recording.blame(execution, text)


_NOT_RETURNED = "Your code computed the right values, but this line returned others."


def _smallest(test: Test, failed: Round, objection: Callable[[Round], str | None]) -> Round:
    """With one or two sweeps and a few rounds, a value can be checked on paper."""
    for sweeps in range(1, min(failed.sweeps or 0, 3)):
        with contextlib.suppress(Failure):
            for turn in play_rounds(test, failed.gamma, _FEW_ROUNDS, sweeps):
                if objection(turn):
                    return turn
    return failed


def _watched(test: Test, turn: Round) -> tuple[Round, "Recording"]:
    returned, recording = watch(test, lambda: test.student.run(solve, turn.flags, test.seed()), _SHAPES)
    if not (recording.is_whole and all(map(np.array_equal, read_answer(returned), turn.after))):
        recording.tables.clear()  # it broke its ties otherwise this time, or was too long to follow
    return turn, recording


def _call(turn: Round) -> str:
    return "With " + " ".join(f"--{name}={value}" for name, value in turn.flags.items())


def _was_reached(recording: "Recording", values: Floats) -> bool:
    return any(table.shape == values.shape and close(table.before(), values).all() for table in recording.tables)


def _forgetting(turn: Round, recording: "Recording") -> FaultyLine | None:
    """The line that set the values of the round before back to 0."""
    afresh = replace(turn, before=Answer(np.zeros(STATES), turn.before.policy))
    if turn.sweeps is None or not turn.before.values.any() or Planner().against_values(afresh):
        return None
    for moment, write in enumerate(recording.writes):
        table = recording.tables[write.variable]
        if np.array_equal(table.before(moment), turn.before.values) and not table.before(moment + 1).any():
            text = f"{_call(turn)}, this line set {table.name} back to 0, and lost the values of the round before."
            return recording.blame(write.execution, text)
    return None


def _other_sweeps(turn: Round, recording: "Recording") -> FaultyLine | None:
    """The loop that makes the right sweeps, but too many or too few of them."""
    for sweeps in range(turn.sweeps + 12) if turn.sweeps else ():
        if not Planner().against_values(replace(turn, sweeps=sweeps)):
            # A loop's head runs once more than its body.
            heads = [runs for each, runs in recording.runs_of.items() if each.is_loop and each.parent is not None]
            heads = [runs for runs in heads if len(runs) == turn.flags["steps"] * (sweeps + 1)]
            text = f"{_call(turn)}, this loop made {sweeps} sweeps in a round. It should make {turn.sweeps}."
            return recording.blame(heads[0][0], text) if len(heads) == 1 else None
    return None


def _stopping(turn: Round, recording: "Recording") -> FaultyLine | None:
    """The line that left the loop of rounds before the last one."""
    if turn.flags["steps"] == 1 or not np.array_equal(turn.before.values, turn.after.values):
        return None
    outermost = [each for each in recording.runs_of if each.is_loop and each.function and each.parent is None]
    for loop in outermost:
        end = recording.end_of(loop)
        if recording.statement(end) is not loop and recording.executions[end].caller < 0:
            return recording.blame(end, f"{_call(turn)}, this line ended the rounds while the values still changed.")
    return None


def _outcomes(turn: Round, state: int) -> str:
    """All that one sweep needs for the state."""
    if turn.sweeps != 1:
        return ""
    action = turn.before.policy[state]
    chances = turn.mdp.transitions[state, action]
    values = turn.before.values
    if turn.in_place:
        values = np.where(np.arange(STATES) < state, evaluated(turn), values)
    ends = [f"{end} (chance {chances[end]:.2g}, value {values[end]:z.4g})" for end in np.flatnonzero(chances)]
    reward = _mean_rewards(turn)[state, action]
    return (
        f"There the policy takes {action_name(action)}, for a mean reward of {reward:z.4g}. "
        f"It leads to state {' or '.join(ends)}."
    )


def _mean_rewards(turn: Round) -> Floats:
    return turn.mdp.look_ahead(np.zeros(STATES), 0.0)


def _parts_of_the_model(turn: Round) -> list[Floats]:
    return [turn.mdp.transitions, _mean_rewards(turn)]


def _parts_of_evaluation(turn: Round) -> list[Floats]:
    """The matrices and vectors from which code may rightly compute the values."""
    taken = np.arange(STATES), turn.before.policy
    moves, rewards, identity = turn.mdp.transitions[taken], _mean_rewards(turn)[taken], np.eye(STATES)
    parts = [moves, turn.gamma * moves, identity - turn.gamma * moves]
    parts += [rewards] if turn.sweeps is None else []
    return [*_parts_of_the_model(turn), *parts, *(-part for part in parts), identity]


def _wrong_ingredient(turn: Round, recording: "Recording", execution: int, parts: list[Floats]) -> FaultyLine | None:
    """The line that first wrote a wrong entry into a table that `execution` was computed from."""
    found = sorted(_wrong_entries(turn, recording, execution, parts))
    found = [(writer, text) for writer, text in found if recording.moment_of(writer) <= recording.moment_of(execution)]
    return recording.blame(*found[0]) if found else None


def _wrong_entries(
    turn: Round, recording: "Recording", execution: int, parts: list[Floats]
) -> Iterator[tuple[int, str]]:
    moment = recording.moment_of(execution)
    known = [*turn.before, *turn.after, np.arange(STATES)]
    for table in recording.ingredients(execution):
        content = table.before(moment)
        alike = [part for part in parts if part.shape == table.shape]
        is_something_else = table.holds_integers or (
            content.any() and any(np.array_equal(content, each) for each in known)
        )
        is_something_else |= turn.after.policy.any() and np.array_equal(table.before(), turn.after.policy)
        if not alike or is_something_else or table.variable in recording.statement(execution).changes:
            continue
        nearest = min(alike, key=lambda part: (np.count_nonzero(~close(content, part)), np.abs(content - part).sum()))
        wrong = np.flatnonzero(~close(content, nearest, _TOLERANCE)).tolist()
        writes = {entry: recording.original(table.last_write(entry, moment) or 0, entry) for entry in wrong}
        # An entry that still has its first value was left out by the line that filled in the others.
        entry = max(wrong, key=lambda entry: (not recording.writes[writes[entry]].is_new_object, -entry), default=None)
        if entry is not None:
            write = recording.writes[writes[entry]]
            writer, verb = write.execution, "made"
            if (
                write.is_new_object
                and (store := recording.last_store(table, entry)) is not None
                and recording.statement(store) is not recording.statement(writer)
            ):
                writer, verb = store, "left"
            outcome = f"{verb} {table.label(entry)} {content.item(entry):z.4g}"
            yield writer, f"{_call(turn)}, this line {outcome}. It should be {nearest.item(entry):z.4g}."
