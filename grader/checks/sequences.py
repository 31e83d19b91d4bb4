"""Are these draws independent, and from the right law? Each draw has been sorted into one of a few cells.

Every bet names a set of cells for each draw, knowing only the draws before it. So the bets are e-values.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grader.checks.evalues import Tally, refuting, tally
from reference.arrays import Bools, Floats, Ints

_LAGS = (1, 2, 3, 4)
_CONTEXTS = (8, 32)
_GROUPS_TO_PAIR = 8


class Group(NamedTuple):
    name: str  # completes "The result was ..."
    cells: Bools


class Draws(NamedTuple):
    cells: Ints
    groups: Sequence[Group]  # the sets of cells worth counting, the plainest first
    subject: str = "the result"


class _Bet(NamedTuple):
    event: str
    on: Bools  # (draws, cells); a row without a cell is no bet

    def won(self, cells: Ints) -> Bools:
        won: Bools = self.on[np.arange(len(cells)), cells]
        return won


def against_law(draws: Draws, chances: Floats, false_fail_rate: float) -> str | None:
    """What shows that the draws are not independent ones with these `chances` of each cell, if anything does."""
    tallies = [tally(bet.event, bet.on @ chances, bet.won(draws.cells)) for bet in _bets(draws, chances)]
    refuted = refuting(tallies, false_fail_rate)
    return str(refuted) if refuted else None


def against_draws(draws: Draws, reference: Ints, rough_chances: Floats, false_fail_rate: float) -> str | None:
    """The same, where the law is known only by as many independent draws. `rough_chances` must not come from them.

    If just one draw of a pair wins a bet, it is as likely to be either, whatever the law.
    """
    messages = {}
    for bet in _bets(draws, rough_chances):
        ours, theirs = bet.won(reference), bet.won(draws.cells)
        trials = int(np.count_nonzero(ours != theirs))
        counted = Tally(bet.event, int(bet.on.any(axis=1).sum()), float(ours.sum()), int(theirs.sum()))
        messages[Tally(bet.event, trials, trials / 2, int(np.count_nonzero(theirs & ~ours)))] = str(counted)
    refuted = refuting(list(messages), false_fail_rate)
    return messages[refuted] if refuted else None


def _bets(draws: Draws, chances: Floats) -> Iterator[_Bet]:
    cells, groups, subject = draws
    for group in groups:
        always = np.broadcast_to(group.cells, (len(cells), len(chances)))
        yield _Bet(f"{subject.capitalize()} was {group.name}:", always)

    lead = f"Each draw should be independent of those before it. But {subject} was"
    marks = np.eye(len(chances), dtype=bool)[cells]
    for lag in _LAGS:
        yield _Bet(f"{lead} like that of {lag} draw{'s' * (lag > 1)} earlier:", _delayed(marks, lag))
    paired = [group for group in groups if 0.02 < group.cells @ chances < 0.98][:_GROUPS_TO_PAIR]
    for first in paired:
        after = _delayed(first.cells[cells], 1)[:, None]
        for second in paired:
            yield _Bet(f"{lead} {second.name} right after it was {first.name}:", after & second.cells)
    for length in _CONTEXTS:
        earlier = _last_time_after_the_same(cells, length)
        yield _Bet(
            f"{lead} what had followed the same {length} draws before:", marks[earlier] & (earlier >= 0)[:, None]
        )
    # As when dealing from a shuffled deck.
    overdue = np.argmax(np.arange(len(cells))[:, None] * chances - _delayed(marks, 1).cumsum(axis=0), axis=1)
    yield _Bet(f"{lead} the one furthest behind its share:", overdue[:, None] == np.arange(len(chances)))


def _delayed(rows: Bools, lag: int) -> Bools:
    delayed = np.zeros_like(rows)
    delayed[lag:] = rows[:-lag]
    return delayed


def _last_time_after_the_same(cells: Ints, length: int) -> Ints:
    """For each draw, the latest earlier one that had the same `length` draws before it, or −1. This finds cycles."""
    contexts = np.zeros(len(cells), np.int64)
    for lag in range(1, length + 1):
        contexts[lag:] = contexts[lag:] * 1_000_003 + cells[:-lag] + 1  # a clash only wastes a bet
    order = np.argsort(contexts, kind="stable")
    same = contexts[order[1:]] == contexts[order[:-1]]
    earlier = np.full(len(cells), -1, np.int64)
    earlier[order[1:][same]] = order[:-1][same]
    return earlier
