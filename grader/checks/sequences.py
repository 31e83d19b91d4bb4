"""Are these draws independent, and from the right law? Each draw has been sorted into one of a few cells.

Every bet names a set of cells for each draw, knowing only the draws before it. So the bets are e-values.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grader.checks.evalues import Tally, refuting, tally
from reference.arrays import Bools, Floats, Ints

_LAGS = (1, 2, 3, 4)
_CONTEXTS = (8, 32)  # powers of 2
_GROUPS_TO_PAIR = 8


class Group(NamedTuple):
    name: str  # completes "The result was ..."
    cells: Bools


class Draws(NamedTuple):
    cells: Ints
    groups: Sequence[Group]  # the sets of cells worth counting, the plainest first
    subject: str = "the result"


class Counted(NamedTuple):
    """A bet's tally, and the same count as the student should read it."""

    tally: Tally
    shown: Tally


@dataclass(frozen=True)
class _OnGroup:
    """A bet that a draw is in a group. It is made on every draw, or on those that `when` marks."""

    event: str
    cells: Bools
    when: Bools | None = None

    def won(self, cells: Ints) -> Bools:
        won: Bools = self.cells[cells]
        return won if self.when is None else won & self.when

    def placed(self, draws: int) -> int:
        return draws if self.when is None else int(np.count_nonzero(self.when))

    def tally(self, cells: Ints, chances: Floats) -> Tally:
        chance, trials = float(self.cells @ chances), self.placed(len(cells))
        if not 0 < chance < 1 - 1e-12:  # the outcome is not open
            return Tally(self.event, 0, 0.0, 0)
        return Tally(self.event, trials, trials * chance, int(np.count_nonzero(self.won(cells))))


@dataclass(frozen=True)
class _OnCell:
    """A bet that each draw is in the cell that is picked for it, where -1 is no bet."""

    event: str
    picks: Ints

    def won(self, cells: Ints) -> Bools:
        won: Bools = cells == self.picks
        return won

    def placed(self, draws: int) -> int:
        return int(np.count_nonzero(self.picks >= 0))

    def tally(self, cells: Ints, chances: Floats) -> Tally:
        return tally(self.event, np.append(chances, 0)[self.picks], self.won(cells))


Bet = _OnGroup | _OnCell


def against_law(bets: Iterable[Bet], cells: Ints, chances: Floats) -> list[Counted]:
    """For draws that should be independent, with these `chances` of each cell."""
    tallies = [bet.tally(cells, chances) for bet in bets]
    return [Counted(each, each) for each in tallies]


def against_draws(bets: Iterable[Bet], cells: Ints, reference: Ints) -> list[Counted]:
    """The same, where the law is known only by as many independent draws.

    If just one draw of a pair wins a bet, it is as likely to be either, whatever the law.
    """
    counted = []
    for bet in bets:
        ours, theirs = bet.won(reference), bet.won(cells)
        trials, theirs_alone = int(np.count_nonzero(ours != theirs)), int(np.count_nonzero(theirs & ~ours))
        shown = Tally(bet.event, bet.placed(len(cells)), float(np.count_nonzero(ours)), int(np.count_nonzero(theirs)))
        counted.append(Counted(Tally(bet.event, trials, trials / 2, theirs_alone), shown))
    return counted


def fault_among(counted: Sequence[Counted], false_fail_rate: float) -> str | None:
    """What to tell the student, if the bets together refute a correct solution."""
    refuted = refuting([each.tally for each in counted], false_fail_rate)
    return next((str(each.shown) for each in counted if each.tally is refuted), None)


def bets_on_shares(draws: Draws) -> list[Bet]:
    return [_OnGroup(f"{draws.subject.capitalize()} was {group.name}:", group.cells) for group in draws.groups]


def bets_on_order(draws: Draws, chances: Floats) -> Iterator[Bet]:
    """The `chances` may be rough, but must not come from the draws that are bet on."""
    cells, groups, subject = draws
    lead = f"Each draw should be independent of those before it. But {subject} was"
    for lag in _LAGS:
        yield _OnCell(f"{lead} like that of {lag} draw{'s' * (lag > 1)} earlier:", _delayed(cells, lag))
    paired = [group for group in groups if 0.02 < group.cells @ chances < 0.98][:_GROUPS_TO_PAIR]
    previous = _delayed(cells, 1)
    for first in paired:
        after_first = np.append(first.cells, False)[previous]
        for second in paired:
            yield _OnGroup(f"{lead} {second.name} right after it was {first.name}:", second.cells, after_first)
    for length, earlier in _last_time_after_the_same(cells):
        picks = np.append(cells, -1)[earlier]
        yield _OnCell(f"{lead} what had followed the same {length} draws before:", picks)
    yield _OnCell(f"{lead} the one furthest behind its share:", _most_overdue(previous, chances))


def _delayed(cells: Ints, lag: int) -> Ints:
    delayed = np.full_like(cells, -1)
    delayed[lag:] = cells[:-lag]
    return delayed


def _most_overdue(previous: Ints, chances: Floats) -> Ints:
    """Before each draw, the cell that is furthest behind its share. A shuffled deck tends to give that one."""
    numbers = np.arange(len(previous), dtype=float)
    picks, largest_gap = np.zeros(len(previous), np.int64), np.full(len(previous), -np.inf)
    for cell in np.flatnonzero(chances):
        gap = numbers * chances[cell] - np.cumsum(previous == cell)
        np.putmask(picks, gap > largest_gap, cell)
        np.maximum(largest_gap, gap, out=largest_gap)
    return picks


def _last_time_after_the_same(cells: Ints) -> Iterator[tuple[int, Ints]]:
    """For each draw, the latest earlier one that had the same few draws before it, or -1. This finds cycles."""
    contexts, length = _delayed(cells, 1) + 1, 1
    while length < max(_CONTEXTS):
        # Two numbers that each stand for `length` draws make one for twice as many. A clash only wastes a bet.
        contexts = contexts + _delayed(contexts, length) * pow(1_000_003, length, 2**62)
        length *= 2
        if length in _CONTEXTS:
            order = np.argsort(contexts, kind="stable")
            same = contexts[order[1:]] == contexts[order[:-1]]
            earlier = np.full(len(cells), -1, np.int64)
            earlier[order[1:][same]] = order[:-1][same]
            yield length, earlier
