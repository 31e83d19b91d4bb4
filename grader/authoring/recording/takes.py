"""One run of a check on the solution, in which its requests and its calls of the API are noted in place of judged."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from unittest import mock

import msgspec

from grader import api
from grader.audit.engine import EpisodicAudit
from grader.audit.run import EpisodicRun, expect_episodes
from grader.audit.tables import has_table
from grader.authoring.recording import audits
from grader.authoring.recording.exchanges import Exchange
from grader.authoring.recording.kinds import KINDS, Weaker
from grader.checks.test import Test
from grader.errors import Failure, Wrong
from grader.recorded.records import Item
from grader.sandbox.worker.steering.observing import Observation, observe

_AUDITS = {name: getattr(EpisodicAudit, name) for name in ("everything", "values", "choices")}
_STEPS_OF_A_RETRY, _MOST_RETRIES = 200, 12
_current: ContextVar["Take"] = ContextVar("take")


class OffTheRecord(BaseException):
    """A probed test has asked for more than the solution was asked."""


@dataclass
class Event:
    """A request, or a call of the API that may raise `Wrong`."""

    may_be_caught: bool
    exchange: Exchange | None = None
    items: list[Item] = field(default_factory=list)  # that it judges
    is_own: bool = True  # the items stand here, and not at their requests


class Take:
    """`earlier` exchanges are replayed in place of asking the solution.

    With `fails_at`, the event of that number fails, and only what follows is noted. With `altered` replies, nothing is
    noted, and what a handout cannot record is judged in earnest.
    With `notes_retries`, each request after the failed one is begun, noted in `retries`, and then fails too.
    """

    def __init__(
        self,
        run_live: Callable[..., Any],
        earlier: Sequence[Exchange] = (),
        fails_at: int | None = None,
        altered: Mapping[int, Any] | None = None,
        notes_retries: bool = False,
    ) -> None:
        self.events: list[Event] = []
        self.exchanges: list[Exchange] = []
        self.is_weaker = False
        self._run_live = run_live
        self._earlier = earlier
        self._fails_at = fails_at
        self._altered = altered
        self._notes_retries = notes_retries
        self.retries: list[Item] = []

    def play(self, check: Callable[[Test], Any], test: Test) -> Any:
        token = _current.set(self)
        try:
            # Where a test fits its length to the code's speed, a handout takes that for slow code.
            clock = itertools.count(step=test.limits.cpu_seconds)
            with mock.patch.multiple(test.student, run=self._run, time_used=lambda: (next(clock), 0.0)):
                return check(test)
        finally:
            _current.reset(token)

    @property
    def _is_noting(self) -> bool:
        if self._notes_retries:
            return False
        return self._altered is None and (self._fails_at is None or len(self.events) > self._fails_at + 1)

    def _begin(self, failure: Failure) -> Event:
        self.events.append(event := Event(self._altered is None and _may_be_caught()))
        if len(self.events) - 1 == self._fails_at:
            self._earlier = ()
            raise failure
        return event

    def _run(self, function: Any, /, *arguments: Any, returns: Any = Any, answer: Any = None) -> Any:
        event, number = self._begin(Failure("crashed", "A trial.")), len(self.exchanges)
        if number < len(self._earlier):
            exchange = replace(self._earlier[number], run=None)
            for question, _ in exchange.tape:
                answer(question)
        elif self._altered is not None:
            raise OffTheRecord
        else:
            exchange = event.exchange = Exchange(function, arguments, self.exchanges[-1] if number else None)
            try:
                answer = answer and exchange.noting(answer, _STEPS_OF_A_RETRY if self._notes_retries else math.inf)
                exchange.seen = self._run_live(observe, function, arguments, returns=Observation, answer=answer)
            except Failure as failure:
                exchange.failure = failure
            if self._notes_retries:
                self.retries.append(exchange.as_retry())
                raise Failure("crashed", "A trial.") if len(self.retries) < _MOST_RETRIES else OffTheRecord
        self.exchanges.append(exchange)
        if self._altered and number in self._altered:
            return msgspec.convert(self._altered[number], returns)
        if exchange.failure:
            raise exchange.failure
        return msgspec.convert(exchange.seen.reply, returns)

    def note_kind(self, name: str, *arguments: Any, **keywords: Any) -> None:
        event = self._begin(Wrong("A trial."))
        if self._is_noting:
            event.items = KINDS[name](*arguments, **keywords)
            self.is_weaker |= isinstance(event.items, Weaker)

    def note_lengths(self, *runs: EpisodicRun) -> None:
        expect_episodes(*runs)
        for run in runs if self._is_noting else ():
            if exchange := self._source_of(run):
                exchange.as_run(run).is_length_exact = True

    def note_audit(self, name: str, audit: EpisodicAudit, test: Test, *runs: EpisodicRun) -> None:
        event = self._begin(Wrong("A trial."))
        event.is_own = False
        if self._altered is not None and audit.compare:
            _AUDITS[name](audits.without_mistakes(audit), test, *(replace(run, again=None) for run in runs))
        for run in runs if self._is_noting else ():
            if (exchange := self._source_of(run)) and audits.can_record(audit):
                event.items.append(_note_run(exchange, name, audit, run))
            else:
                self.is_weaker = True

    def _source_of(self, run: EpisodicRun) -> Exchange | None:
        found = [each for each in self.exchanges if each.is_source_of(run)]
        # Short runs may have the same actions.
        by_result = [each for each in found if run.returned is not None and each.place_of(run.returned) is not None]
        return next(iter(by_result or [each for each in found if not each.run] or found[::-1]), None)


def _note_run(exchange: Exchange, name: str, audit: EpisodicAudit, run: EpisodicRun) -> Item:
    item = exchange.as_run(run)
    item.is_length_exact |= name == "everything"
    item.history = item.history or audits.recorded_history(audit, run, len(item.route.directions))
    path = exchange.place_of(run.returned) if has_table(run) and not audit.compare else None
    if path is not None and not item.judges_table:
        item.table, item.judges_table = audits.recorded_table(audit, run, path), name != "choices"
    if name != "values" and not item.choices:
        item.excuses_values = name == "choices" and has_table(run)
        item.choices = audits.recorded_choices(audit, run, len(item.route.directions))
        rows, actions = item.choices.values.shape
        directions = audits.directions_by(item.choices, item.route.directions)
        item.route = replace(item.route, actions=actions, directions=directions)
        item.words = audits.words_of(run, rows, actions)
    elif not item.choices:
        with suppress(Exception):  # a learner whose choices are never audited needs no behaviour
            hints = audits.recorded_choices(audits.without_mistakes(audit), run, len(item.route.directions))
            item.route = replace(item.route, directions=audits.directions_by(hints, item.route.directions))
    return item


def _may_be_caught() -> bool:
    """Whether a function between here and the check has a `try` or a `with`."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not Take.play.__code__:
        is_the_graders = frame.f_globals.get("__name__", "").partition(".")[0] in ("grader", "_pytest", "pluggy")
        if frame.f_code.co_exceptiontable and not is_the_graders:
            return True
        frame = frame.f_back
    return False


@contextmanager
def api_for_takes() -> Iterator[None]:
    """Checks that are loaded in this block report to the current take."""

    def kind(name: str, *arguments: Any, **keywords: Any) -> None:
        _current.get().note_kind(name, *arguments, **keywords)

    def audit_method(name: str) -> Callable[..., None]:
        return lambda audit, test, *runs: _current.get().note_audit(name, audit, test, *runs)

    names: dict[str, Any] = {name: partial(kind, name) for name in KINDS}
    names["expect_episodes"] = lambda *runs: _current.get().note_lengths(*runs)
    names["diagnose"] = lambda mistakes, fit: None  # it would take most of a probe's time
    with ExitStack() as patches:
        patches.enter_context(mock.patch.dict(vars(api), names))
        for name in _AUDITS:
            patches.enter_context(mock.patch.object(EpisodicAudit, name, audit_method(name)))
        yield
