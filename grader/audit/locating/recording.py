"""What the tracer saw. All of it is the student's word, so it serves only for advice."""

import ast
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.audit.locating.statements import Statement, Statements, variable_of
from grader.errors import FaultyLine
from grader.sandbox.worker.tracer import Log, Value, Write
from grader.submission.layout import Layout
from grader.text import one_line
from reference.arrays import Floats

_MAX_SHOWN_READS, _MAX_SHOWN_NUMBERS = 8, 6
_MAX_COPIES = 4  # that a value is followed back through


@dataclass(eq=False)
class Table:
    """One of the student's variables, as an array of `shape` with NaN where it has no entry."""

    name: str
    shape: tuple[int, ...]
    holds_integers: bool
    writes: list[Write] = field(default_factory=list)
    moments: list[int] = field(default_factory=list)  # the position of each write among those of all tables

    @property
    def variable(self) -> str:
        """As `variable_of` names it."""
        _, dot, last = self.name.partition("[")[0].rpartition(".")
        return dot + last

    def before(self, moment: float = np.inf) -> Floats:
        """Its content. By default, that at the end."""
        content = np.full(self.shape, np.nan)
        for write, when in zip(self.writes, self.moments, strict=True):
            if when < moment:
                content.put(write.entries, write.values)
        return content

    def last_write(self, entry: int | None = None, before: float = np.inf) -> int | None:
        """The moment at which that entry, or any, last changed."""
        for write, when in zip(reversed(self.writes), reversed(self.moments), strict=True):
            if when < before and (write.entries if entry is None else entry in write.entries):
                return when
        return None

    def label(self, entry: int) -> str:
        return f"{self.name}{list(map(int, np.unravel_index(entry, self.shape)))}"


class Recording:
    """A run of the student's code, statement by statement, as `watch` returns it.

    `tables` are the variables of the watched shapes. `writes` lists their changes, and a *moment* is a position in it.
    An *execution* is a position in `executions`. `blame(execution, text)` makes the `FaultyLine` for a report.
    """

    def __init__(self, log: Log, statements: Statements, layout: Layout) -> None:
        self.executions, self.writes, self.steps, self.is_whole = log.executions, log.writes, log.steps, log.is_whole
        self.statements = statements
        self.tables = [Table(one_line(each.name, 60), each.shape, each.holds_integers) for each in log.variables]
        self._layout = layout
        for moment, write in enumerate(log.writes):
            self.tables[write.variable].writes.append(write)
            self.tables[write.variable].moments.append(moment)

    def statement(self, execution: int) -> Statement:
        return self.statements[self.executions[execution].statement]

    def reads(self, execution: int) -> dict[str, Value]:
        """What the statement's names, attributes and entries held when it began."""
        return dict(zip(self.statement(execution).reads, self.executions[execution].reads, strict=True))

    def variables_read(self, execution: int) -> set[str]:
        return set(map(variable_of, self.statement(execution).reads.values()))

    @functools.cached_property
    def runs_of(self) -> dict[Statement, list[int]]:
        """The executions of each statement that ran."""
        runs: dict[Statement, list[int]] = {}
        for number, execution in enumerate(self.executions):
            runs.setdefault(self.statements[execution.statement], []).append(number)
        return runs

    def last_return(self) -> int | None:
        """The `return` that gave the grader its result."""
        outermost = (number for number in reversed(range(len(self.executions))) if self.executions[number].caller < 0)
        last = next(outermost, None)
        return (
            last if self.is_whole and last is not None and isinstance(self.statement(last).node, ast.Return) else None
        )

    def blame_result(self, text: str) -> FaultyLine | None:
        """The line that made what was returned, or the first item of a returned tuple."""
        if (execution := self.last_return()) is None:
            return None
        value = getattr(self.statement(execution).node, "value", None)
        first = value.elts[0] if isinstance(value, ast.Tuple) and value.elts else value
        if isinstance(first, ast.Name) and (setter := self.setter(first.id, execution)) is not None:
            execution = setter
        return self.blame(execution, text)

    def loops_around_step(self, step: int = 0) -> list[Statement]:
        """Those that lead to that call of `env.step`, counted from 0, from the innermost one out."""
        loops: list[Statement] = []
        execution = self.steps[step].execution if step < len(self.steps) else -1
        while execution >= 0:
            statement = self.statement(execution)
            loops += [each for each in (statement, *statement.ancestors()) if each.is_loop]
            execution = min(self.executions[execution].caller, execution - 1)
        return loops

    def end_of(self, loop: Statement, clock: float = np.inf) -> int:
        """What last ended the loop, within that many steps: its head, or the `if` of a `break` or `return` in it."""
        ends = [number for number in self.runs_of[loop] if self.executions[number].clock < clock][-1:]
        for statement, runs in self.runs_of.items():
            leaves = any(isinstance(part, ast.Break | ast.Return) for part in statement.parts)
            if statement is loop or (leaves and next((s for s in statement.ancestors() if s.is_loop), None) is loop):
                ends += [number for number in runs if number > ends[0] and self.executions[number].clock <= clock][:1]
        end = min(ends[1:] or ends)
        statement = self.statement(end)
        return end - 1 if statement is not loop and self.statement(end - 1) is statement.parent is not loop else end

    def setter(self, variable: str, before: int) -> int | None:
        """The last execution that set or changed the variable that `before` knows by this name."""
        reader = self.statement(before)
        is_shared = variable.startswith(".") or not self._is_local(variable, reader)
        call = self.executions[before].call
        setters = self._setters.get(variable, [])
        for number in reversed(setters[: np.searchsorted(setters, before)]):
            if is_shared or self.executions[number].call == call:
                return number
        return None

    def maker(self, table: Table) -> int | None:
        """The first execution that set the table's variable."""
        return next(iter(self._setters.get(table.variable, [])), None)

    def moment_of(self, execution: int) -> int:
        """That of the first write by this execution, or by a later one than it and its calls."""
        ends = execution + 1
        while ends < len(self.executions) and self.executions[ends].caller >= execution:
            ends += 1
        later = (
            moment for moment, each in enumerate(self.writes) if each.execution == execution or each.execution >= ends
        )
        return next(later, len(self.writes))

    def last_store(self, table: Table, index: int, clock: float = np.inf) -> int | None:
        """The last execution that assigned to the table, even if to no effect. One for this index comes first."""
        stores = [each for each in self._setters.get(table.variable, []) if self.executions[each].clock <= clock]
        if not stores or len(self.runs_of[self.statement(stores[-1])]) == 1 and not self.statement(stores[-1]).parent:
            return None  # that is where the table is made
        for number in reversed([each for each in self.runs_of[self.statement(stores[-1])] if each <= stores[-1]]):
            targets = (each for each in self.statement(number).targets if isinstance(each, ast.Subscript))
            if any(self.reads(number).get(ast.unparse(each.slice)) == index for each in targets):
                return number
        return stores[-1]

    def original(self, moment: int, entry: int) -> int:
        """The write that computed an entry's value, where the one at `moment` only copied another table."""
        for _ in range(_MAX_COPIES):
            write = self.writes[moment]
            if len(write.entries) == 1 and not write.is_new_object:
                break
            table, start = self.tables[write.variable], moment
            while start and self.writes[start - 1].execution == write.execution:
                start -= 1
            if write.execution >= 0 and len({*self.ingredients(write.execution, depth=1)} - {table}) > 1:
                break  # it is computed, and only happens to equal another, as sums / counts does at first
            content = table.before(moment + 1)
            twins = (each for each in self.tables if each is not table and np.array_equal(each.before(start), content))
            earlier = [
                found
                for twin in twins
                if (found := twin.last_write(entry, start) or twin.last_write(None, start)) is not None
            ]
            if not earlier:
                break
            moment = min(earlier)
        return moment

    def ingredients(self, execution: int, depth: int = 3) -> list[Table]:
        """The tables that an execution read, and those that they were made of."""
        variables = set(self._variables_behind(execution, depth))
        return [table for table in self.tables if table.variable in variables]

    def blame(self, execution: int, text: str, *details: str) -> FaultyLine | None:
        """That execution's line, with `text` and what the line read. None if the line is the template's."""
        if execution < 0 or (statement := self.statement(execution)).is_given:
            return None
        reads = list(self._described_reads(execution))[:_MAX_SHOWN_READS]
        lines = [text, *details, *([f"The line read {', '.join(reads)}."] if reads else [])]
        caller = self.executions[execution].caller
        if caller >= 0 and statement.function and self.statement(caller).function:
            lines.append(
                f"`{statement.function.name}` was called from {self.where(self.statement(caller), statement)}."
            )
        return FaultyLine(statement.file, statement.line, "\n".join(filter(None, lines)))

    def where(self, statement: Statement, seen_from: Statement) -> str:
        """A line's name, without the file and the cell if they are the same."""
        place, here = (self._layout.place(each.file, each.line) for each in (statement, seen_from))
        if place.file != here.file:
            return str(place)
        return f"line {place.line}" if place.cell == here.cell else f"cell {place.cell}, line {place.line}"

    @functools.cached_property
    def _setters(self) -> dict[str, list[int]]:
        setters: dict[str, list[int]] = {}
        for statement, runs in self.runs_of.items():
            for variable in statement.changes:
                setters.setdefault(variable, []).extend(runs)
        return {variable: sorted(runs) for variable, runs in setters.items()}

    def _is_local(self, variable: str, reader: Statement) -> bool:
        if reader.function and any(each.arg == variable for each in reader.function.args.args):
            return True
        own = (each for each in self.runs_of if each.function is reader.function)
        return any(isinstance(name, ast.Name) and name.id == variable for each in own for name in each.targets)

    def _variables_behind(self, execution: int, depth: int) -> Iterator[str]:
        for text, value in self.reads(execution).items():
            if isinstance(value, list | str):
                yield (variable := variable_of(self.statement(execution).reads[text]))
                if depth > 1 and (setter := self.setter(variable, execution)) is not None:
                    yield from self._variables_behind(setter, depth - 1)

    def _described_reads(self, execution: int) -> Iterator[str]:
        statement = self.statement(execution)
        for text, value in self.reads(execution).items():
            if value is None or isinstance(value, str) or (isinstance(value, list) and len(value) > _MAX_SHOWN_NUMBERS):
                continue
            setter = self.setter(variable_of(statement.reads[text]), execution)
            source = None if setter is None else self.statement(setter)
            is_computed = source and source is not statement and not isinstance(value, int)
            if setter is not None and isinstance(statement.reads[text], ast.Subscript):  # it may have set another entry
                is_computed = is_computed and self.executions[setter].clock == self.executions[execution].clock
            origin = f" ({self.where(source, statement)})" if source and is_computed else ""
            yield f"{one_line(text, 40)} = {figure(value)}{origin}"


def figure(value: Any, digits: int = 4) -> str:
    if isinstance(value, Sequence | np.ndarray):
        return f"[{', '.join(figure(each, digits) for each in value)}]"
    return f"{value:z.{digits}g}" if isinstance(value, float) else str(value)


def contrast(got: float, due: float) -> tuple[str, str]:
    """Both figures, with enough digits to differ."""
    digits = next((digits for digits in range(4, 9) if figure(got, digits - 1) != figure(due, digits - 1)), 9)
    return figure(got, digits), figure(due, digits)
