"""Plays a recorded test."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from grader.assignment.check_decorator import Check
from grader.checks.test import Test
from grader.errors import Failure, FaultyLine, Wrong
from grader.recorded.pins import Comparer, is_pinned
from grader.recorded.records import Item, Request, Rerun, Run
from grader.recorded.runs import Finding, Leader, cause_of_choices, cause_of_tables
from grader.recorded.storage import RECORDING_FILE, read_recording

_OTHER_WAY = "your code went another way than the recorded one. That need not be a fault, and grading will tell."
_OTHER_VALUES = "your values are not the recorded ones, so your choices cannot be compared. Mend the values first."


def recorded_checks(checks_file: str) -> dict[str, Check]:
    """The checks of the recording that lies beside a handout's checks.py."""
    tests = read_recording(Path(checks_file).with_name(RECORDING_FILE))
    return {name: Check(functools.partial(play, each.items), each.title, name=name) for name, each in tests.items()}


def play(items: list[Item], test: Test) -> None:
    player = _Player(test)
    player.play(items)
    if not player.has_judged_all:
        test.judged = "partly" if player.has_judged_any else "not"
        lead = "Partly not judged" if player.has_judged_any else "This test was not judged"
        test.note(f"{lead}: {player.why_not_judged}")


class _Player:
    def __init__(self, test: Test) -> None:
        self.has_judged_all = True
        self.has_judged_any = False
        self.why_not_judged = _OTHER_WAY
        self._test = test
        self._comparer = Comparer()
        self._leader: Leader | None = None
        self._follows_the_record = True  # all replies so far were the solution's

    def play(self, items: list[Item]) -> None:
        if any(isinstance(item, Run) for item in items):
            self._leader = self._leader or Leader(self._test)
        findings: list[Finding] = []
        for item in items:
            try:
                with _shown(item):
                    findings += self._play(item)
            except Failure as failure:
                if any(each.fault for each in findings):
                    break
                if failure.exception_name and not self._follows_the_record:
                    return  # the real test may have called this code in another way
                if failure.verdict == "crashed" and item.retries is not None:
                    self._retry(failure, item.retries)
                else:
                    self._fall_back(failure, item.fallback)
                return
        self.has_judged_all &= all(each.is_judged for each in findings)
        self._conclude(findings)

    def _play(self, item: Item) -> list[Finding]:
        match item:
            case Run():
                assert self._leader
                finding = self._leader.judge(item)
                self.has_judged_any |= finding.is_judged or bool(finding.samples)
                return [finding]
            case Rerun():
                item.function(self._test, *item.arguments, **item.keywords)
                self.has_judged_any = True
            case Request() if self._follows_the_record:
                self._follows_the_record = self._repeat(item)
                self.has_judged_all &= self._follows_the_record
                self.has_judged_any |= self._follows_the_record and any(map(is_pinned, item.pins))
        return []

    def _repeat(self, request: Request) -> bool:
        try:
            reply: Any = self._test.student.run(request.function, *request.arguments)
        except Failure as failure:
            if not (request.raises and failure.exception_name):
                raise
            return failure.exception_name == request.raises
        if request.must_raise:
            raise Wrong(f"Your code should raise {request.raises}.")
        return not request.raises and self._comparer.goes_as_recorded(reply, request.pins, request.own_from)

    def _conclude(self, findings: list[Finding]) -> None:
        faulty = [each for each in findings if each.fault]
        excusable = [each for each in faulty if each.is_about_choices and each.run.excuses_values]
        if excusable and _has_other_values(self._test, findings, excusable):
            self.has_judged_all, self.why_not_judged = False, _OTHER_VALUES
            faulty = [each for each in faulty if each not in excusable]
        if not faulty:
            return
        first = min(faulty, key=lambda each: each.is_about_choices)
        assert first.fault
        if first.fault.diagnosis is None:
            first.fault.diagnosis = (cause_of_choices if first.is_about_choices else cause_of_tables)(findings)
        first.fault.locate = functools.partial(_locate, findings=faulty)
        first.fault.message += f"\n{first.run.call}"
        self._fall_back(first.fault, first.run.fallback)

    def _retry(self, crash: Failure, retries: list[Item]) -> None:
        """What the real test would do after a retry is not recorded."""
        self.has_judged_all = False
        for item in retries:
            with suppress(Failure):
                self.play([item])
                return
        if retries:
            raise crash

    def _fall_back(self, failure: Failure, fallback: list[Item] | None) -> None:
        if fallback is None:
            raise failure
        self.has_judged_all &= bool(fallback)
        self._leader = None  # it starts afresh
        try:
            self.play(fallback)
        except Failure:
            raise failure from None


def _has_other_values(test: Test, findings: list[Finding], faulty: list[Finding]) -> bool:
    """Choices that are right for the code's own values then look wrong beside the recorded ones."""
    from grader.recorded.locating import writes_a_wrong_value  # correct work does without it

    if any(each.has_wrong_table for each in findings):
        return True
    # Code that cannot be led to the end, as when it never explores, returns no table.
    return any(writes_a_wrong_value(test, each) for each in faulty if each.table is None)


def _locate(test: Test, findings: list[Finding]) -> FaultyLine | None:
    from grader.recorded.locating import locate  # correct work does without it

    earliest = sorted(findings, key=lambda each: (each.is_about_choices, not each.is_proven, each.rows))
    return next(filter(None, (locate(test, each) for each in earliest[:2])), None)


@contextmanager
def _shown(item: Item) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        failure.message += f"\n{item.call}" if item.call else ""
        raise
