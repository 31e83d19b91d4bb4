"""Decides how many results of a random function to look at. The bets allow any rule, so this one cannot harm them."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Protocol

from grader.checks.evalues import Tally
from grader.checks.sequences import Counted, fault_among

FIRST_LOOK = 4000
RESOLUTION = 0.02  # a chance that is off by this much is to be caught
RAREST = 0.002  # a result with at least this chance is waited for
_OVERLOOKED = 0.005  # the chance of stopping although such a fault is there
_LONGEST_LOOK = 60  # times the first
_SURPRISE = 1.5  # in log-likelihood, beyond what the luckiest of as many fair bets would show


class Evidence(Protocol):
    def add(self, results: Sequence[Hashable]) -> str | None:
        """Takes more results. Says so if one of them is impossible."""

    def on_shares(self) -> list[Counted]: ...

    def on_order(self) -> list[Counted]: ...

    def could_hide_a_fault(self, on_shares: Sequence[Counted]) -> bool:
        """Whether a chance may yet be off by the `RESOLUTION`, or a result be missing."""


def fault_in_draws(
    evidence: Evidence,
    first: Sequence[Hashable],
    draw_more: Callable[[int], Sequence[Hashable]],
    false_fail_rate: float,
    thorough: bool,
) -> str | None:
    """What shows that the draws are wrong, if anything does. `draw_more` may give fewer than asked for, or none.

    It looks further while a count is suspicious. If `thorough`, it also does so until small faults are ruled out.
    """
    if fault := evidence.add(first):
        return fault
    count, can_go_on = len(first), True
    while True:
        on_shares = evidence.on_shares()
        suspicious = _is_suspicious(on_shares)
        in_doubt = thorough and evidence.could_hide_a_fault(on_shares)
        if suspicious or not (in_doubt and can_go_on):  # the bets on order take long, and can wait until now
            on_order = evidence.on_order()
            if fault := fault_among(on_shares + on_order, false_fail_rate):
                return fault
            suspicious = suspicious or _is_suspicious(on_order)
        if not (can_go_on and (suspicious or in_doubt)):
            return None

        goal = min(count + math.ceil(count * (0.5 if suspicious else 0.2)), _LONGEST_LOOK * len(first))
        while count < goal and (results := draw_more(goal - count)):
            count += len(results)
            if fault := evidence.add(results):
                return fault
        can_go_on = count == goal < _LONGEST_LOOK * len(first)


def rules_out(tally: Tally, shift: float) -> bool:
    """Whether the count speaks clearly against a chance that is `shift` above the right one."""
    right = tally.expected / tally.trials
    if not 0 < right + shift < 1:
        return True
    return _log_likelihood(tally, right) - _log_likelihood(tally, right + shift) >= -math.log(_OVERLOOKED)


def _is_suspicious(counted: Sequence[Counted]) -> bool:
    tallies = [each.tally for each in counted if each.tally.trials]
    return any(_surprise(tally) > math.log(len(tallies)) + _SURPRISE for tally in tallies)


def _surprise(tally: Tally) -> float:
    return _log_likelihood(tally, tally.observed / tally.trials) - _log_likelihood(tally, tally.expected / tally.trials)


def _log_likelihood(tally: Tally, chance: float) -> float:
    hits, misses = tally.observed, tally.trials - tally.observed
    return (hits * math.log(chance) if hits else 0.0) + (misses * math.log1p(-chance) if misses else 0.0)
