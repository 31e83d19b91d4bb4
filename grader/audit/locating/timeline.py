"""The student's tables and the learner's, side by side after each step. Row t holds them after t steps."""

import functools
from dataclasses import dataclass

import numpy as np

from grader.audit.locating.recording import Recording, Table
from grader.audit.replay import Model, is_online, lessons_of
from grader.audit.run import EpisodicRun
from grader.audit.unknowns import bounding_models
from reference.arrays import Bools, Floats, Ints

_TOLERANCE = 1e-4
_MAX_COLUMNS = 300
_STANDS_FOR_INFINITY = 1e6  # as the first value of an arm that is yet to be tried


@dataclass(frozen=True)
class Due:
    """What the learner's table holds. Where something is unknown, such as a free ε, it lies between two bounds."""

    entries: Ints  # the one that each column stands for. Those that nobody changes are left out
    low: Floats
    high: Floats

    @functools.cached_property
    def changed(self) -> Bools:
        return changes_in(self.low) | changes_in(self.high)

    def allows(self, values: Floats, delay: int = 0) -> Bools:
        """With a `delay`, the values are held against those of that many steps earlier. NaN is not known."""
        rows = np.maximum(np.arange(len(values)) - delay, 0)
        low, high = self.low[rows], self.high[rows]
        slack = _TOLERANCE * (1 + np.abs(low))
        allowed: Bools = (values >= low - slack) & (values <= high + slack) | np.isnan(low)
        return allowed


def due_after_each_step(run: EpisodicRun, model: Model, recording: Recording, steps: int) -> Due:
    low_model, high_model = bounding_models(run, model)
    first, low = learner_changes(run, low_model, steps)
    high = low if high_model is low_model else learner_changes(run, high_model, steps)[1]
    in_order = [entry for _, entries, _ in sorted(low + high, key=lambda each: each[0]) for entry in entries]
    for table in recording.tables:
        for write in table.writes:
            in_order += np.array(write.entries, np.int64)[write.values != first[write.entries]][:8].tolist()
    entries = np.array(list(dict.fromkeys(in_order))[:_MAX_COLUMNS] or [0], np.int64)
    low_values, high_values = (_filled(first, changes, entries, steps) for changes in (low, high))
    return Due(entries, np.minimum(low_values, high_values), np.maximum(low_values, high_values))


def held_after_each_step(table: Table, due: Due) -> Floats:
    """NaN where the table has no entry."""
    changes = [(write.clock, write.entries, write.values) for write in table.writes]
    return _filled(np.full(np.prod(table.shape), np.nan), changes, due.entries, len(due.low) - 1)


def changes_in(values: Floats) -> Bools:
    changed = np.zeros(values.shape, bool)
    changed[1:] = (values[1:] != values[:-1]) & ~(np.isnan(values[1:]) & np.isnan(values[:-1]))
    return changed


@dataclass(frozen=True)
class Comparison:
    """One account of the student's estimates: a table, or a table of sums over one of counts or weights."""

    table: Table
    divisor: Table | None
    values: Floats
    due: Due
    is_final: bool  # the last row is what the code ended with, so no update may still be waiting

    @functools.cached_property
    def written(self) -> Bools:
        return changes_in(self.values)

    @functools.cached_property
    def right(self) -> Bools:
        """Code may make an update one step later than the learner."""
        on_time = self.due.allows(self.values)
        right = on_time | self.due.allows(self.values, delay=1)
        if self.is_final:
            right[-1] = on_time[-1]
        untouched = ~np.logical_or.accumulate(self.due.changed, axis=0)
        return right | (untouched & (np.abs(self.values) >= _STANDS_FOR_INFINITY) & ~self.written)

    @property
    def rows_on_time(self) -> int:
        """How many rows agree with the learner's before the first that does not."""
        return int(np.logical_and.accumulate(self.due.allows(self.values).all(axis=1)).sum())

    @functools.cached_property
    def right_writes(self) -> int:
        """Those that reach a value that the learner has learnt, which does not happen by chance."""
        return int((self.written & self.right & (self.due.low != self.due.low[0])).sum())

    @functools.cached_property
    def distance(self) -> float:
        gaps = np.abs(self.values - self.due.low)[self.due.changed] / (1 + np.abs(self.due.low[self.due.changed]))
        return float(np.fmin(gaps, 10).mean()) if gaps.size else 0.0

    @functools.cached_property
    def shares_in_step(self) -> tuple[float, float]:
        """The share of its changes that the learner makes too, and the share of the learner's that it makes."""
        both = int((self.written & self.due.changed).sum())
        return both / max(int(self.written.sum()), 1), both / max(int(self.due.changed.sum()), 1)

    @functools.cached_property
    def departure(self) -> tuple[int, Ints] | None:
        """The first row with wrong entries, and their columns. An entry that is out of date and catches up is right."""
        wrong = ~self.right
        rows = np.arange(len(wrong))[:, None]
        next_write = np.minimum.accumulate(np.where(self.written, rows, len(wrong))[::-1], axis=0)[::-1]
        is_rewritten = next_write < len(wrong)
        catches_up = is_rewritten & np.take_along_axis(self.right, np.minimum(next_write, len(wrong) - 1), axis=0)
        is_first_value = self.values != self.due.low[0]
        is_first_value &= ~np.logical_or.accumulate(self.written, axis=0)
        waiting = wrong & catches_up & ~is_first_value
        if waiting.any():  # the table is brought up to date only now and then, so only its writes can be judged
            wrong = wrong & (self.written | is_first_value | (self.is_final & (rows == len(wrong) - 1)))
        if not wrong.any():
            return None
        row = int(wrong.any(axis=1).argmax())
        return row, np.flatnonzero(wrong[row])


_Changes = list[tuple[int, list[int], list[float]]]  # after how many steps, which entries, and their new values


def learner_changes(run: EpisodicRun, model: Model, steps: int) -> tuple[Floats, _Changes]:
    learner = model.new_learner(run)
    first = known = np.array(learner.values, np.float64, order="C").ravel()
    ends = range(1, len(run.trace) + 1) if is_online(learner) else (np.flatnonzero(run.trace.is_last) + 1).tolist()
    changes: _Changes = []
    for end, lesson in zip(ends, lessons_of(run, model, learner), strict=False):
        if end > steps:
            break
        if lesson is not None:
            learner.update(lesson)
            before, known = known, np.array(learner.values, np.float64, order="C").ravel()
            entries = (known != before).nonzero()[0]
            changes.append((end, entries.tolist(), known[entries].tolist()))
    return first, changes


def _filled(first: Floats, changes: _Changes, entries: Ints, steps: int) -> Floats:
    content, snapshots, latest = first.copy(), [first[entries]], np.zeros(steps + 1, np.int64)
    for clock, changed, values in changes:
        if clock <= steps:
            content.put(changed, values)
            latest[clock] = len(snapshots)
            snapshots.append(content[entries])
    return np.array(snapshots)[np.maximum.accumulate(latest)]
