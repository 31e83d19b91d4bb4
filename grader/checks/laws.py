"""Gathers the evidence of a random function's results, against a law that is known or one that can only be sampled."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grader.checks.cells import MAX_OUTCOMES, Intervals, Outcomes, Shares, is_number, plain
from grader.checks.longer_look import RAREST, RESOLUTION, rules_out
from grader.checks.sequences import Bet, Counted, Draws, against_draws, against_law, bets_on_order, bets_on_shares
from grader.checks.values import show
from reference.arrays import Floats

# The chances of 0, 1, 2, ...; or each outcome's chance; or the distribution function of a continuous law.
Law = Sequence[float] | Floats | Mapping[Any, float] | Callable[[float], float]
View = Callable[[Any], Hashable]

_MAX_ENTRIES = 16


class KnownLaw:
    def __init__(self, law: Law, noun: str = "result") -> None:
        self.results: list[Hashable] = []
        self._noun = noun
        self._sorter: Shares | Outcomes
        if callable(law):
            self._sorter = Shares(law)
            self._chances = self._sorter.chances
        else:
            table = dict(law) if isinstance(law, Mapping) else dict(enumerate(law))
            chances = list(table.values())
            if not (math.isclose(sum(chances), 1, abs_tol=1e-6) and min(chances) >= 0):
                raise ValueError(f"A law's chances are at least 0 and add up to 1, unlike {show(chances)}.")
            self._sorter = Outcomes(map(plain, table))
            self._chances = np.bincount(self._sorter.sort(map(plain, table)), chances, self._sorter.size) / sum(chances)
        self._draws = Draws(np.zeros(0, np.int64), self._sorter.groups, f"the {noun}")
        self._ruled_out: set[tuple[str, float]] = set()

    def add(self, results: Sequence[Hashable]) -> str | None:
        cells = self._sorter.sort(results)
        self.results += results
        self._draws = self._draws._replace(cells=np.concatenate([self._draws.cells, cells]))
        if not (impossible := self._chances[cells] == 0).any():
            return None
        index = len(self.results) - len(results) + int(impossible.argmax())
        return (
            f"{self._noun.capitalize()} number {index + 1} was {show(self.results[index])}, which should never happen."
        )

    def on_shares(self) -> list[Counted]:
        return against_law(bets_on_shares(self._draws), self._draws.cells, self._chances)

    def on_order(self) -> list[Counted]:
        return against_law(bets_on_order(self._draws, self._chances), self._draws.cells, self._chances)

    def could_hide_a_fault(self, on_shares: Sequence[Counted]) -> bool:
        for tally, _ in on_shares:
            if tally.trials and not tally.observed and tally.expected >= RAREST * tally.trials:
                return True
        shifts = [(each.tally, shift) for each in on_shares if each.tally.trials for shift in (-RESOLUTION, RESOLUTION)]
        self._ruled_out |= {(tally.event, shift) for tally, shift in shifts if rules_out(tally, shift)}
        return any((tally.event, shift) not in self._ruled_out for tally, shift in shifts)


class SampledLaw:
    """`draw(count)` gives results of the reference. Each of the student's is paired with one."""

    def __init__(self, draw: Callable[[int], list[Hashable]], pilot_size: int) -> None:
        self._draw = draw
        # The cells are chosen on draws of their own, since choosing them on the evidence would void the guarantee.
        pilot = draw(pilot_size)
        self._aspects = [_Aspect(subject, view, pilot) for subject, view in _views(pilot)]
        # Where results hardly ever repeat, none has a chance that could be off by much.
        self._has_chances = Counter(pilot).most_common(1)[0][1] > 2
        self._ruled_out: set[tuple[str, float]] = set()

    def add(self, results: Sequence[Hashable]) -> None:
        ours = self._draw(len(results))
        for aspect in self._aspects:
            aspect.add(results, ours)

    def on_shares(self) -> list[Counted]:
        return [each for aspect in self._aspects for each in aspect.count(bets_on_shares(aspect.draws))]

    def on_order(self) -> list[Counted]:
        return [each for aspect in self._aspects for each in aspect.count(bets_on_order(aspect.draws, aspect.rough))]

    def could_hide_a_fault(self, on_shares: Sequence[Counted]) -> bool:
        """Only the results as a whole are held to the resolution, and not their entries."""
        whole = self._aspects[0]
        doubt = False
        for group, (pairs, shown) in zip(whole.draws.groups, on_shares, strict=False):
            chance = (shown.expected / shown.trials + float(group.cells @ whole.rough)) / 2
            doubt |= not shown.observed and chance >= RAREST / 2  # the estimate may be low
            for direction in (-1, 1) if pairs.trials else ():
                # All of a difference in chance shows in the pairs of which just one is in the group.
                if rules_out(pairs, direction * RESOLUTION * shown.trials / (2 * pairs.trials)):
                    self._ruled_out.add((pairs.event, direction))
                doubt |= (pairs.event, direction) not in self._ruled_out
        return doubt and self._has_chances


class _Aspect:
    """One view of the results, such as their first entry."""

    def __init__(self, subject: str, view: View | None, pilot: list[Hashable]) -> None:
        self._view = view
        seen = self._seen(pilot)
        many_numbers = len(set(seen)) > MAX_OUTCOMES and all(map(is_number, seen))
        self._sorter = Intervals.quantiles(np.array(seen, float)) if many_numbers else Outcomes.commonest(seen)
        self.rough = np.bincount(self._sorter.sort(seen), minlength=self._sorter.size) / len(pilot)
        self.draws = Draws(np.zeros(0, np.int64), self._sorter.groups, subject)
        self._ours = self.draws.cells

    def add(self, theirs: Sequence[Hashable], ours: Sequence[Hashable]) -> None:
        self.draws = self.draws._replace(
            cells=np.concatenate([self.draws.cells, self._sorter.sort(self._seen(theirs))])
        )
        self._ours = np.concatenate([self._ours, self._sorter.sort(self._seen(ours))])

    def count(self, bets: Iterable[Bet]) -> list[Counted]:
        return against_draws(bets, self.draws.cells, self._ours)

    def _seen(self, results: Sequence[Hashable]) -> Sequence[Hashable]:
        return list(map(self._view, results)) if self._view else results


def _views(pilot: list[Hashable]) -> Iterator[tuple[str, View | None]]:
    """The aspects of a result to compare, each with its name."""
    yield "the result", None
    if len(set(pilot)) <= MAX_OUTCOMES or not any(isinstance(result, tuple) for result in pilot):
        return
    yield "the number of entries", lambda result: len(_entries(result))
    for index in range(min(max(len(_entries(result)) for result in pilot), _MAX_ENTRIES)):
        yield f"entry {index}", lambda result, index=index: plain(_entries(result)[index : index + 1])  # type: ignore[misc]
    yield "a weighted sum of the entries", _weighted_sum


def _weighted_sum(result: Hashable) -> float:
    """Shows entries that move together. A plain sum is often constant, which would leave only rounding to compare."""
    return float(sum(entry * math.sqrt(index + 2) for index, entry in enumerate(_entries(result)) if is_number(entry)))


def _entries(result: Hashable) -> list[Any]:
    return [entry for item in result for entry in _entries(item)] if isinstance(result, tuple) else [result]
