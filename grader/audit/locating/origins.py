"""Follows an action back from `env.step` to the statement that chose it."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.audit.locating.recording import Recording
from grader.audit.locating.statements import Function, variable_of
from reference.trace import Trace

_MAX_HOPS = 12
_MAX_LOOK_BACK = 400  # executions


class Origins:
    def __init__(self, recording: Recording, trace: Trace) -> None:
        self._recording = recording
        self._trace = trace
        self._state: list[Any] = []  # of the step that is being followed
        self._is_thorough = False
        self._returns: dict[int, list[int]] = {}  # by the execution that made the call
        for statement, runs in recording.runs_of.items():
            if any(isinstance(part, ast.Return) for part in statement.parts):
                for number in runs:
                    self._returns.setdefault(recording.executions[number].caller, []).append(number)

    def of_step(self, row: int, thorough: bool = False) -> int | None:
        """The execution that chose the action of that step.

        If `thorough`, a line that picks between a draw and a ready action is passed by, where that action was played.
        """
        step, action = self._recording.steps[row], self._trace.actions.item(row)
        self._state, self._is_thorough = np.ravel(self._trace.states[row]).tolist(), thorough
        if step.execution >= 0:
            return self._follow(self._played(step.execution), step.execution, action)
        given = [each for each in self._returns.get(-1, []) if each < step.executions_before]
        last = max((each for each in given if self._recording.executions[each].returned == action), default=None)
        return None if last is None else self._follow(self._returned(last), last, action)

    def consults_values(self, execution: int, depth: int = 3) -> bool:
        """Whether the statement looked at estimates. One that did not has drawn blindly."""
        recording = self._recording
        for text, value in recording.reads(execution).items():
            if isinstance(value, str) or (isinstance(value, list) and any(isinstance(each, float) for each in value)):
                return True
            expression = recording.statement(execution).reads[text]
            if isinstance(expression, ast.Subscript) and isinstance(expression.slice, ast.Name) and type(value) is int:
                return True  # a policy's action
            if isinstance(value, list) and any(
                each.variable == variable_of(expression) for each in recording.tables if len(each.writes) > 1
            ):
                return True
            if isinstance(value, list) and depth:
                setter = recording.setter(variable_of(expression), execution)
                if setter is not None and self._depends_on_values(setter, depth - 1):
                    return True
        return False

    def condition(self, execution: int) -> int | None:
        """The `if` that was last decided on the way to an execution."""
        return next(self._conditions(execution), None)

    def fork(self, one: int, other: int) -> int | None:
        """The `if` that decides between two statements, as it was executed on the way to the first."""
        theirs = set(map(self._recording.statement, self._conditions(other)))
        return next((each for each in self._conditions(one) if self._recording.statement(each) in theirs), None)

    def _depends_on_values(self, execution: int, depth: int) -> bool:
        """A list of the best actions may be filled in a loop that compares their values."""
        if self.consults_values(execution, depth):
            return True
        statement, condition = self._recording.statement(execution), self.condition(execution)
        is_in_a_search = bool(statement.parent and statement.parent.parent and statement.parent.parent.is_loop)
        return is_in_a_search and condition is not None and isinstance(statement.node, ast.Expr)

    def _conditions(self, execution: int) -> Iterator[int]:
        """Within the same step, in its call and in those that led to it."""
        recording = self._recording
        clock, call = recording.executions[execution].clock, recording.executions[execution].call
        caller = recording.executions[execution].caller
        for number in range(execution - 1, max(execution - _MAX_LOOK_BACK, -1), -1):
            each = recording.executions[number]
            if each.clock != clock:
                return
            if number == caller:
                call, caller = each.call, each.caller
            elif each.call == call and isinstance(recording.statement(number).node, ast.If):
                yield number

    def _played(self, execution: int) -> ast.expr | None:
        for node in self._recording.statement(execution).nodes:
            match node:
                case ast.Call(ast.Attribute(attr="step"), arguments, keywords) if arguments or keywords:
                    return keywords[-1].value if keywords else arguments[-1]
        return None

    def _returned(self, execution: int, position: int | None = None) -> ast.expr | None:
        parts = self._recording.statement(execution).parts
        value = next(part.value for part in parts if isinstance(part, ast.Return))
        if position is None:
            return value
        return value.elts[position] if isinstance(value, ast.Tuple) and position < len(value.elts) else None

    def _follow(self, expression: ast.expr | None, execution: int, action: int) -> int | None:
        if expression is None:
            return None
        position = None  # within a tuple that is unpacked
        for _ in range(_MAX_HOPS):
            if (hop := self._hop(_unwrapped(expression), execution, action, position)) is None:
                break
            expression, execution, position = hop
            if expression is None:
                break
        return execution

    def _hop(
        self, expression: ast.expr, execution: int, action: int, position: int | None
    ) -> tuple[ast.expr | None, int, int | None] | None:
        """Where the expression got the action from. None if it has made the action itself."""
        recording = self._recording
        match expression:
            case ast.IfExp(_, one, other) if position is not None:
                return (one if isinstance(other, ast.Tuple) else other), execution, position
            case ast.IfExp(_, ast.Constant(None), other) | ast.IfExp(_, other, ast.Constant(None)):
                return other, execution, None
            case ast.Name() | ast.Attribute() | ast.Subscript() if variable := variable_of(expression):
                if (setter := recording.setter(variable, execution)) is None:
                    return self._argument(variable, execution) if isinstance(expression, ast.Name) else None
                if isinstance(expression, ast.Subscript) and not self._is_answerable(setter, expression, execution):
                    return None
                return self._assigned(variable, setter)
            case ast.Call():
                for given in reversed(self._returns.get(execution, [])):
                    returned = recording.executions[given].returned
                    if (returned == action or position is not None) and not self._is_plain_argmax(given, action):
                        return self._returned(given, position), given, None
                ready = [each for each in expression.args if isinstance(_unwrapped(each), ast.Subscript)]
                return self._ready_action(ready, execution, action)
            case ast.IfExp(_, one, other):
                return self._ready_action([one, other], execution, action)
        return None

    def _ready_action(self, options: list[ast.expr], execution: int, action: int) -> tuple[ast.expr, int, None] | None:
        """The option that held the action, or that is the call which returned it."""
        recording = self._recording
        for option in map(_unwrapped, options if self._is_thorough else ()):
            if isinstance(option, ast.Call):
                returns = (each for each in self._returns.get(execution, []) if self._called(option, each))
                is_it = any(recording.executions[each].returned == action for each in returns)
            else:
                is_it = recording.reads(execution).get(ast.unparse(option)) == action
                if isinstance(option, ast.Name):  # to play an old action again is this line's doing
                    is_it = is_it and self._is_fresh(recording.setter(option.id, execution), execution)
            if is_it:
                return option, execution, None
        return None

    def _called(self, call: ast.Call, execution: int) -> bool:
        function = self._recording.statement(execution).function
        return function is not None and variable_of(call.func).lstrip(".") == function.name

    def _is_fresh(self, setter: int | None, reader: int) -> bool:
        executions = self._recording.executions
        return setter is not None and executions[setter].clock == executions[reader].clock

    def _is_answerable(self, setter: int, entry: ast.Subscript, reader: int) -> bool:
        """Whether the line that filled a table, and not the one that looks the action up in it, made the choice."""
        recording = self._recording
        reads, parts = (
            recording.reads(reader),
            entry.slice.elts if isinstance(entry.slice, ast.Tuple) else [entry.slice],
        )
        index = [number for part in parts for number in np.ravel(np.array(reads.get(ast.unparse(part)))).tolist()]
        stored = self._assigned(variable_of(entry), setter)[0]
        statement = recording.statement(setter)
        is_whole = any(
            not isinstance(each, ast.Subscript) and variable_of(each) == variable_of(entry)
            for each in statement.targets
        )
        if self._is_fresh(setter, reader) and (not is_whole or isinstance(stored, ast.List)):
            return True  # a list of the actions that were taken
        # A policy that was never improved is still the first one.
        return self._is_thorough and index == self._state and recording.executions[setter].clock > 0

    def _assigned(self, variable: str, execution: int) -> tuple[ast.expr | None, int, int | None]:
        for part in self._recording.statement(execution).parts:
            match part:
                case ast.Assign([ast.Tuple(targets)], value) if variable in (names := list(map(variable_of, targets))):
                    position = names.index(variable)
                    if isinstance(value, ast.Tuple) and len(value.elts) == len(targets):
                        return value.elts[position], execution, None
                    return value, execution, position
                case ast.Assign(targets, value) if variable in map(variable_of, targets):
                    return value, execution, None
                case ast.AnnAssign(_, _, value) | ast.Expr(ast.Call(ast.Attribute(attr="append"), [value])):
                    return value, execution, None
        return None, execution, None

    def _argument(self, parameter: str, execution: int) -> tuple[ast.expr, int, None] | None:
        function, caller = self._recording.statement(execution).function, self._recording.executions[execution].caller
        if function is None or caller < 0:
            return None
        for node in self._recording.statement(caller).nodes:
            if isinstance(node, ast.Call) and self._called(node, execution):
                by_name = dict(zip(_parameters(function), node.args, strict=False))
                by_name |= {each.arg or "": each.value for each in node.keywords}
                return (by_name[parameter], caller, None) if parameter in by_name else None
        return None

    def _is_plain_argmax(self, returning: int, action: int) -> bool:
        """A helper that was given a row, and found its only highest value, has done its job."""
        recording = self._recording
        function, caller = recording.statement(returning).function, recording.executions[returning].caller
        if function is None or recording.statement(returning).is_given:
            return True
        if len(_parameters(function)) - len(function.args.defaults) != 1:
            return False
        for number in range(caller + 1, returning + 1):
            row = recording.reads(number).get(_parameters(function)[0])
            if isinstance(row, list) and recording.statement(number).function is function:
                return action < len(row) and row[action] == max(row) and row.count(max(row)) == 1
        return False


def _parameters(function: Function) -> list[str]:
    return [each.arg for each in function.args.args if each.arg not in ("self", "cls")]


def _unwrapped(expression: ast.expr) -> ast.expr:
    match expression:
        case ast.Call(ast.Name("int"), [inner]) | ast.Call(ast.Attribute(inner, "item" | "tolist" | "copy"), []):
            return _unwrapped(inner)
        case ast.List([inner]):
            return _unwrapped(inner)
    return expression
