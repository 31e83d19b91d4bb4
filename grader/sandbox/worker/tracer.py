"""Notes what the student's code does, statement by statement. It knows no right answer: the judge compares."""

import functools
import os
import sys
from collections.abc import Mapping, Sequence
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from grader.sandbox.worker.table_watch import NUMBERS, Shape, TableWatch, Variable

MAX_ROW = 24  # numbers. Of a longer list or array, a read notes only that it was one
LARGE = "large"

Value = bool | int | float | list[bool | int | float] | str | None


class Watch(NamedTuple):
    """What to look at around one statement. The texts are expressions of the student's own."""

    number: int
    reads: tuple[str, ...]
    assigns: tuple[str, ...]  # names and attributes
    mutates: bool  # it may change a table in place


Plan = Mapping[str, Mapping[int, Watch]]  # by file and line


class Execution(Struct, array_like=True, gc=False):
    """One run of one statement."""

    statement: int
    call: int  # numbers the calls of the student's functions
    caller: int  # the execution that made that call, or -1 if the grader did
    clock: int  # how many steps the environment had been asked for
    reads: list[Value]
    returned: Value = None


class Write(Struct, array_like=True, gc=False):
    """Entries of a table that an execution changed. They are numbered as in a flattened array."""

    variable: int
    execution: int  # -1 if the table was found like this
    clock: int
    entries: list[int]
    values: list[float]
    is_new_object: bool


class EnvStep(Struct, array_like=True, gc=False):
    execution: int  # the one that called `step`, or -1 if the grader did
    executions_before: int
    action: int | None = None


class Log(Struct, array_like=True):
    executions: list[Execution] = []
    variables: list[Variable] = []
    writes: list[Write] = []
    steps: list[EnvStep] = []
    work: int = 0  # about one for each statement
    is_whole: bool = True  # otherwise the budget ran out, and the code went on unwatched


class _Call:
    def __init__(self, number: int, caller: int, lines: Mapping[int, Watch]) -> None:
        self.number = number
        self.caller = caller
        self.lines = lines
        self.watch: Watch | None = None
        self.execution = -1


class _Tracer:
    def __init__(self, plan: Plan, shapes: Sequence[Shape], budget: int) -> None:
        self.log = Log()
        self._plan = plan
        self._budget = budget
        self._tables = TableWatch(shapes, self.log.variables, plan.keys())
        self._stack: list[_Call] = []
        self._calls = 0
        self._is_stepping = False
        self._is_planned: dict[CodeType, bool] = {}
        self._modules_seen: set[str] = set()

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_name == "step" and (self._is_stepping or code.co_filename not in self._plan):
            return self._on_step(frame)
        lines = self._plan.get(code.co_filename)
        if lines is None or self._is_stepping or not self._follows(code, lines):
            return None
        self._calls += 1
        self._stack.append(_Call(self._calls, self._running(), lines))
        self._find_tables(frame)
        return self._on_line

    def _follows(self, code: CodeType, lines: Mapping[int, Watch]) -> bool:
        """A comprehension or a lambda is a part of the statement that holds it."""
        if code not in self._is_planned:
            is_part = code.co_name.startswith("<") and code.co_name != "<module>"
            self._is_planned[code] = not is_part and any(line in lines for _, _, line in code.co_lines())
        return self._is_planned[code]

    def _running(self) -> int:
        return self._stack[-1].execution if self._stack else -1

    def _on_step(self, frame: FrameType) -> Any:
        """Wrappers pass a step on, so only the outermost call counts. The innermost has the action that is played."""
        is_outermost, self._is_stepping = not self._is_stepping, True
        if is_outermost:
            self.log.steps.append(EnvStep(self._running(), len(self.log.executions)))
        if isinstance(action := frame.f_locals.get("action"), int | np.integer):
            self.log.steps[-1].action = int(action)
        frame.f_trace_lines = False
        return self._in_step if is_outermost else None

    def _in_step(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._is_stepping = event != "return"
        return self._in_step

    def _find_tables(self, frame: FrameType) -> None:
        """Those that the call is given, and the globals of its file."""
        code, found = frame.f_code, False
        if code.co_filename not in self._modules_seen:
            self._modules_seen.add(code.co_filename)
            for name, value in list(frame.f_globals.items()):
                if not name.startswith("__"):
                    found |= self._tables.find("<module>", name, value)
        for name, value in list(frame.f_locals.items()) if code.co_argcount else ():
            found |= self._tables.find(code.co_name, name, value)
        if found:
            self._note_writes(self._stack[-1].caller)

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        call = self._stack[-1]
        if event == "line":
            watch = call.lines.get(frame.f_lineno)
            if watch is not call.watch:
                self._finish(call, frame)
                self._begin(call, watch, frame)
        elif event == "return":
            self._finish(call, frame)
            if call.watch:
                self.log.executions[call.execution].returned = _plain(argument)
            self._stack.pop()
        return self._on_line

    def _begin(self, call: _Call, watch: Watch | None, frame: FrameType) -> None:
        call.watch, log = watch, self.log
        if watch is None:
            return
        log.work = len(log.executions) + self._tables.work
        if log.work > self._budget:
            log.is_whole = False
            sys.settrace(None)
            return
        scopes = frame.f_globals, frame.f_locals
        reads = [_plain(_value_of(text, scopes)) for text in watch.reads]
        call.execution = len(log.executions)
        log.executions.append(Execution(watch.number, call.number, call.caller, len(log.steps), reads))

    def _finish(self, call: _Call, frame: FrameType) -> None:
        if call.watch is None:
            return
        may_have_written = call.watch.mutates
        for text in call.watch.assigns:
            value = _value_of(text, (frame.f_globals, frame.f_locals))
            may_have_written |= self._tables.assign(frame.f_code.co_name, text, value)
        if may_have_written:
            self._note_writes(call.execution)

    def _note_writes(self, execution: int) -> None:
        for variable, entries, values, is_new_object in self._tables.changes():
            self.log.writes.append(Write(variable, execution, len(self.log.steps), entries, values, is_new_object))


_tracer: _Tracer | None = None


def start(program: Any, plan: Plan, shapes: Sequence[Shape], budget: int) -> None:
    """Follows the requests that come before `stop`. Tables are the variables that fit one of the `shapes`."""
    global _tracer
    by_path = {os.path.normpath(program.folder / file): lines for file, lines in plan.items()}
    _tracer = _Tracer(by_path, shapes, budget)
    sys.settrace(_tracer.on_call)


def stop(program: Any) -> Log:
    sys.settrace(None)
    assert _tracer
    return _tracer.log


@functools.cache
def _compiled(text: str) -> CodeType:
    return compile(text, "<read>", "eval")


def _value_of(text: str, scopes: tuple[dict[str, Any], Any]) -> Any:
    try:
        return eval(_compiled(text), *scopes)
    except Exception:  # it stands in a branch that is not taken
        return None


def _plain(value: Any) -> Value:
    kind = type(value)
    if kind is float or kind is int or kind is bool:
        return value  # type: ignore[no-any-return]
    if isinstance(value, NUMBERS):
        return value.item() if isinstance(value, np.generic) else None
    if kind is np.ndarray:
        is_row = value.ndim <= 1 and value.size <= MAX_ROW and value.dtype.kind in "biuf"
        return value.tolist() if is_row else LARGE
    if kind is list or kind is tuple:
        is_row = len(value) <= MAX_ROW and all(isinstance(each, NUMBERS) for each in value)
        return list(value) if is_row else LARGE
    return LARGE if isinstance(value, dict) else None
