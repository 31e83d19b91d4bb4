"""The line at which the student's table first departs from the learner's, and the example that shows it."""

import ast
from collections import Counter

import numpy as np

from grader.audit.locating.recording import Recording, Table, contrast, figure
from grader.audit.locating.statements import Statement, variable_of
from grader.audit.locating.timeline import Comparison
from grader.audit.run import EpisodicRun
from grader.checks.values import close
from grader.errors import FaultyLine

_MAX_QUOTED = 6  # steps or rewards


def wrong_write(run: EpisodicRun, recording: Recording, own: Comparison) -> FaultyLine | None:
    assert own.departure
    row, columns = own.departure
    written = [column for column in columns.tolist() if own.written[row, column]]
    if not row:
        return _started_wrongly(recording, own)
    overdue = [column for column in written if not own.due.allows(own.values)[row - 1, column]]
    if overdue and (skipped := _left_out(run, recording, own, row - 1, overdue[0], only_if_skipped=True)):
        return skipped
    if written:
        return _miscalculated(run, recording, own, row, written)
    return _left_out(run, recording, own, row, int(columns[0]))


def _miscalculated(
    run: EpisodicRun, recording: Recording, own: Comparison, row: int, columns: list[int]
) -> FaultyLine | None:
    def moments(table: Table, column: int) -> list[int]:
        entry, pairs = own.due.entries[column], zip(table.writes, table.moments, strict=True)
        return [
            moment for write, moment in pairs if write.clock == row and write.execution >= 0 and entry in write.entries
        ]

    def simplicity(column: int) -> tuple[bool, int]:
        found = moments(own.table, column)
        return len(found) != 1, min(found, default=len(recording.writes))

    column = min(columns, key=simplicity)
    entry, table = int(own.due.entries[column]), own.table
    only_divisor_moved = not (moments(table, column) or own.due.changed[row, column])
    if own.divisor and (only_divisor_moved or _is_miscounted(run, recording, own, row, column)):
        table = own.divisor
    if not (found := moments(table, column)) and table is own.divisor:
        store = recording.last_store(table, entry, clock=row)
        got, due = _figures(own, row, column)
        text = f"{_when(run, row)}: this line did not raise the count, so {_label(own, entry)} became {got}."
        return None if store is None else recording.blame(store, f"{text} It should be {due}.")
    if not found:
        return _left_out(run, recording, own, row, column) if own.due.changed[row, column] else None
    executions = [recording.writes[recording.original(moment, entry)].execution for moment in found]
    if min(executions) < 0:
        return None
    statement = recording.statement(executions[-1])
    # A `defaultdict` gains an entry when that is only read, which the tracer notices at the next write to anything.
    is_unrelated = not any(
        isinstance(node, ast.expr) and variable_of(node) == table.variable for node in statement.nodes
    )
    if is_unrelated and not own.due.changed[row, column] and np.isnan(table.before(found[0]).item(entry)):
        return _wrong_default(recording, own, row, column)
    writers = list(executions)
    if own.divisor and table is own.table:  # a wrong quotient may be the fault of either
        writers += [recording.writes[moment].execution for moment in moments(own.divisor, column)]
    others = dict.fromkeys(each for each in map(recording.statement, writers) if each is not statement)
    who = "this line" + "".join(f" and {recording.where(other, statement)}" for other in others)
    got, due = _figures(own, row, column)
    change = f"{who} took {_label(own, entry)} from {figure(own.values[row - 1, column])} to {got}"
    if len(executions) > len(set(map(recording.statement, executions))):
        change += f", in {len(executions)} writes"
    text = f"{_when(run, row)}: {change}. It should be {due}."
    return recording.blame(executions[-1], text, _experience(run, own, row, entry), _about_integers(own.table))


def _wrong_default(recording: Recording, own: Comparison, row: int, column: int) -> FaultyLine | None:
    maker, (got, due) = recording.maker(own.table), _figures(own, row, column)
    text = f"By this line, {_label(own, int(own.due.entries[column]))} starts at {got}. It should be {due}."
    return None if maker is None else recording.blame(maker, text)


def _is_miscounted(run: EpisodicRun, recording: Recording, own: Comparison, row: int, column: int) -> bool:
    """The sum is right if some count gives the right mean: that of the visits, of their episodes, or of the starts."""
    entry = int(own.due.entries[column])
    total, due = own.table.before(_first_moment(recording, row + 1)).item(entry), own.due.low[row, column]
    visits = _visits(run, own.table.shape, row, entry)
    episodes, starts = set(run.trace.episode_numbers[visits].tolist()), np.isin(visits, run.trace.starts).sum()
    return bool(total) and any(count and close(total / count, due) for count in (len(visits), len(episodes), starts))


def _started_wrongly(recording: Recording, own: Comparison) -> FaultyLine | None:
    assert own.departure
    column = int(own.departure[1][0])
    entry, (got, due) = int(own.due.entries[column]), _figures(own, 0, column)
    if (moment := own.table.last_write(entry, _first_moment(recording, 1))) is None:
        return None
    write = recording.writes[recording.original(moment, entry)]
    if write.execution >= 0 and own.table.variable in recording.statement(write.execution).changes:
        text = f"Before the first step, this line made {_label(own, entry)} {got}. It should be {due}."
        return recording.blame(write.execution, text, _about_integers(own.table))
    outside = [each for each in recording.statements if not each.function and own.table.variable in each.changes]
    if len(outside) != 1:
        return None
    text = f"This line runs only once, so a later call began with {_label(own, entry)} = {got}. It should be {due}."
    return FaultyLine(outside[0].file, outside[0].line, text)


def _left_out(
    run: EpisodicRun, recording: Recording, own: Comparison, row: int, column: int, only_if_skipped: bool = False
) -> FaultyLine | None:
    """The learner changed an entry, and the code did not: the update's line, or the one that kept it from running."""
    entry = int(own.due.entries[column])
    row = int(np.flatnonzero(own.due.changed[: row + 1, column])[-1])
    if (update := _usual_update(recording, own.table)) is None:
        return None
    got, due = _figures(own, row, column)
    outcome = f"{_label(own, entry)} {'became' if own.written[row, column] else 'stayed'} {got}. It should be {due}."
    details = _experience(run, own, row, entry), _about_integers(own.table)
    window = [number for number, each in enumerate(recording.executions) if each.clock == row]
    if (guard := _guard(recording, update, window)) is not None:
        skipped = recording.where(update, recording.statement(guard))
        return recording.blame(guard, f"{_when(run, row)}: this line skipped {skipped}, so {outcome}", *details)
    if only_if_skipped:
        return None
    if runs := [number for number in window if recording.statement(number) is update]:
        return recording.blame(runs[-1], f"{_when(run, row)}: this line ran, but {outcome}", *details)
    if update.is_given:
        return None
    lines = [f"{_when(run, row)}: this line did not run, so {outcome}", *details]
    return FaultyLine(update.file, update.line, "\n".join(filter(None, lines)))


def _usual_update(recording: Recording, table: Table) -> Statement | None:
    """The statement that writes most often. If none ever changed an entry, one that tries to."""
    later = (write for write in table.writes if write.clock and write.entries and write.execution >= 0)
    if writers := Counter(recording.statement(write.execution) for write in later):
        return writers.most_common(1)[0][0]
    for statement in reversed(recording.statements):
        if any(isinstance(each, ast.Subscript) and variable_of(each) == table.variable for each in statement.targets):
            return statement
    return None


def _guard(recording: Recording, update: Statement, window: list[int]) -> int | None:
    """The `if` that, among these executions, led past the update, or to a `break`, `continue` or `return` before it."""
    conditions = [each for each in update.ancestors() if isinstance(each.node, ast.If)]
    has_run = any(recording.statement(number) is update for number in window)
    for position, number in enumerate(window):
        statement = recording.statement(number)
        following = (each for each in window[position + 1 :] if _share_a_call(recording, each, number))
        after = next(following, None) if statement in conditions else None
        if after is not None and recording.statement(after).node not in _branch(update, statement):
            other_way = recording.statement(after)
            if update.changes.isdisjoint(other_way.changes if other_way.parent is statement else ()):
                return number
        is_exit = isinstance(statement.node, ast.Break | ast.Continue | ast.Return)
        if is_exit and position and statement.function is update.function and _cuts_off(statement, update, has_run):
            return window[position - 1] if recording.statement(window[position - 1]) is statement.parent else number
    return None


def _share_a_call(recording: Recording, one: int, other: int) -> bool:
    return recording.executions[one].call == recording.executions[other].call


def _branch(update: Statement, condition: Statement) -> list[ast.stmt]:
    """The side of an `if` that holds the update."""
    assert isinstance(condition.node, ast.If)
    held = {each.node for each in (update, *update.ancestors())}
    return condition.node.orelse if held.isdisjoint(condition.node.body) else condition.node.body


def _cuts_off(leaving: Statement, update: Statement, has_run: bool) -> bool:
    loop = next((each for each in leaving.ancestors() if each.is_loop), None)
    if isinstance(leaving.node, ast.Return):
        return leaving.line < update.line and not has_run
    is_in_the_loop = loop is not None and loop in update.ancestors()
    return is_in_the_loop and (leaving.line < update.line or isinstance(leaving.node, ast.Break) and has_run)


def _first_moment(recording: Recording, clock: int) -> float:
    return next((moment for moment, write in enumerate(recording.writes) if write.clock >= clock), np.inf)


def _figures(own: Comparison, row: int, column: int) -> tuple[str, str]:
    low, high = own.due.low.item(row, column), own.due.high.item(row, column)
    got, due = contrast(own.values.item(row, column), low)
    return got, due if figure(low) == figure(high) else f"between {due} and {figure(high)}"


def _label(own: Comparison, entry: int) -> str:
    return " / ".join(table.label(entry) for table in (own.table, own.divisor) if table)


def _when(run: EpisodicRun, row: int) -> str:
    return f"In a short run, after {run.describe_place(row - 1).lower()}"


def _about_integers(table: Table) -> str:
    return f"{table.name} is an array of integers, which cuts off every fraction." if table.holds_integers else ""


def _visits(run: EpisodicRun, shape: tuple[int, ...], steps: int, entry: int) -> list[int]:
    """The rows among the first `steps` whose state, and action if the table has them, are the entry's."""
    index = list(map(int, np.unravel_index(entry, shape)))
    if run.unit == "step" and len(index) == 1:
        index.insert(0, 0)  # a bandit's only state
    pairs = zip(run.trace.states[:steps], run.trace.actions.tolist(), strict=False)
    return [row for row, (state, action) in enumerate(pairs) if [*np.ravel(state), action][: len(index)] == index]


def _experience(run: EpisodicRun, own: Comparison, steps: int, entry: int) -> str:
    """What the right value is made of, if that is little enough to work through on paper."""
    trace, last = run.trace, steps - 1
    visits = _visits(run, own.table.shape, steps, entry)
    if run.unit == "step":
        played = f"That step {run.verb} {run.describe_action(trace.actions.item(last))}"
        earlier = [row for row in visits if row < last] if last in visits else []
        history = f" Its earlier rewards: {figure(trace.rewards[earlier])}." if 0 < len(earlier) <= _MAX_QUOTED else ""
        return f"{played}, for a reward of {figure(trace.rewards[last])}.{history}"
    start = int(trace.starts[trace.episode_numbers[last]])
    first = min((row for row in visits if row >= start), default=last)
    if first <= last - _MAX_QUOTED:
        first = min((row for row in visits if row > last - _MAX_QUOTED), default=last - _MAX_QUOTED + 1)
    quoted = [f"({step.state}, {step.action}, {figure(step.reward)})" for step in trace.steps[first : last + 1]]
    ending = "was terminated in" if trace.terminated[last] else "was cut in" if trace.truncated[last] else "was in"
    return (
        f"The last steps, as (state, action, reward): {', '.join(quoted)}. "
        f"Then the {run.unit} {ending} state {trace.next_states[last]}."
    )
