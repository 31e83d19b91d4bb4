"""Finds the line at fault on a recorded run, with a learner that looks its answers up."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.audit.locating import audited
from grader.audit.objections import Objection
from grader.audit.replay import Model
from grader.audit.run import EpisodicRun
from grader.audit.unknowns import choices_under
from grader.checks.test import Test
from grader.errors import FaultyLine
from grader.recorded.records import History, Run, Words, part_of
from grader.recorded.runs import Finding
from grader.sandbox.worker.steering import following
from reference.arrays import Floats, Ints
from reference.policies import Policy

_TRACING_BUDGET = 20_000  # more than a search for a line gets, since a verdict depends on it


@dataclass(frozen=True, eq=False, kw_only=True)
class _LedRun(EpisodicRun):
    """The steps of a recorded run that the code has followed."""

    words: Words
    length: int
    is_cut: bool = False  # it was stopped as it took its last step, before it could learn from that

    def __post_init__(self) -> None:
        for name in ("verb", "experience", "unit", "action_word"):
            object.__setattr__(self, name, getattr(self.words, name))

    @property
    def action_count(self) -> int:
        return len(self.words.actions)

    @property
    def planned(self) -> int:
        return self.length

    @property
    def clock(self) -> Ints:
        return self.trace.step_numbers if self.unit == "step" else self.trace.episode_numbers

    def describe_place(self, row: int) -> str:
        return self.words.places[row]

    def describe_state(self, row: int) -> str | None:
        return self.words.states[row]

    def describe_action(self, action: int) -> str:
        return self.words.actions[action]


class _LookUp:
    """Both a learner and its behaviour."""

    online = uses_values = True

    def __init__(self, recorded: Run, reading: int, run: Any) -> None:
        assert recorded.history
        self.values = recorded.history.first.copy()
        self.behaviour = self
        self.has_greedy_step = not recorded.choices or recorded.choices.has_greedy_step
        self._recorded = recorded
        self._reading = reading
        self._changes = recorded.history.changes[reading]
        self._last_row = len(run.trace) - run.is_cut
        self._row = 0

    def update(self, step: Any) -> None:
        self._row += 1
        if self._row in self._changes and self._row <= self._last_row:
            self.values.put(*self._changes[self._row])

    def replay_values(self, trace: Any) -> Floats:
        assert self._recorded.choices
        return self._recorded.choices.values[: len(trace)].astype(float)

    def policy(self, situations: Any, tolerance: Any) -> Policy:
        assert self._recorded.choices
        chances, greedy = self._recorded.choices.readings[self._reading]
        return Policy(chances[situations.steps].astype(float), greedy[situations.steps])


def writes_a_wrong_value(test: Test, finding: Finding) -> bool:
    """Whether the code was seen to, on the steps that it followed."""
    test.tracing_budget = _TRACING_BUDGET
    with test.student.overtime() as left:
        found = locate(test, finding, blames_behaviour=True) if min(left) > 0 else None
    return bool(found and found.refutes_diagnosis)


def locate(test: Test, finding: Finding, blames_behaviour: bool = False) -> FaultyLine | None:
    """A rate that is off shows in no single run, so then only the values are followed."""
    recorded, history = finding.run, finding.run.history
    if history is None:
        return None
    is_proven = finding.is_proven and finding.rows < len(history.trace)

    def play(steps: int) -> EpisodicRun:
        rows = finding.rows if is_proven else min(steps, len(history.trace))
        request = recorded.route, finding.style, not is_proven, rows + is_proven
        walk = test.student.run(following.follow, *request, returns=following.Walk)
        return _led(recorded, history, walk, keeps_departure=is_proven)

    def learner_of(reading: int) -> Callable[[EpisodicRun], _LookUp]:
        return lambda run: _LookUp(recorded, reading, run)

    models = [Model(learner_of(reading)) for reading in range(len(history.changes))]
    failed = _LedRun({}, history.trace, again=play, words=recorded.words, length=len(history.trace))
    objection = Objection(choices_under(failed, models[0]), "", finding.rows) if is_proven else None
    return audited.locate(test, failed, models, objection, lambda run: not finding.is_about_choices, blames_behaviour)


def _led(recorded: Run, history: History, walk: following.Walk, keeps_departure: bool) -> EpisodicRun:
    is_cut = keeps_departure and walk.ending == "other_action"
    rows = min(walk.rows + is_cut, len(history.trace))
    trace = history.start(rows)
    if is_cut:
        trace = replace(trace, actions=np.append(trace.actions[:-1], walk.action))
    returned = part_of(walk.reply, recorded.table.path) if walk.ending == "returned" and recorded.table else None
    unjudged = ~recorded.choices.judged[:rows] if recorded.choices else None
    length = rows if recorded.words.unit == "step" else len(trace.starts)
    return _LedRun({}, trace, returned, unjudged=unjudged, words=recorded.words, length=length, is_cut=is_cut)
