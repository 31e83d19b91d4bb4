"""Are a random function's results independent draws from the right law?

A correct function fails each check with a chance of at most `test.spend()`, at any number of samples. More samples
only show smaller faults. To give the function a generator, pass `np.random.default_rng(test.seed())` in the call.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from grader.checks.calls import Call
from grader.checks.cells import LEVELS, MAX_OUTCOMES, Intervals, Outcomes, plain
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.sequences import Draws, against_draws, against_law
from grader.checks.test import Test
from grader.checks.values import show
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox import wire
from grader.sandbox.worker import sampling
from reference.arrays import Floats

# The chances of 0, 1, 2, ...; or each outcome's chance; or the distribution function of a continuous law.
Law = Sequence[float] | Floats | Mapping[Any, float] | Callable[[float], float]

SAMPLES = 4000
_MAX_ENTRIES = 16

_RESEEDS = Diagnosis(
    "reseeds",
    "The function seeds a generator each time it is called, so every call draws the same numbers. "
    "Seed once, outside the function.",
)


def expect_law(
    test: Test, call: Call, law: Law, mistakes: Sequence[Mistake[Law]] = (), *, samples: int = SAMPLES
) -> None:
    """`expect_law(test, Call("toss"), {"heads": 0.5, "tails": 0.5})`. A mistake is the law that it would give."""
    with call.shown_on_failure(test):
        results = _draw(test, call, samples)
        if fault := fault_under(law, results, test.spend()):
            raise _wrong(test, call, results, fault, mistakes)


def expect_same_law(
    test: Test, call: Call, reference: Callable[[np.random.Generator], Any], *, samples: int = SAMPLES
) -> None:
    """The call's results are distributed as those of `reference(rng)`.

    They may be numbers, text, or sequences of these. Of a sequence of numbers that takes many values, the first entries
    and a weighted sum are compared. It takes about twice the samples of a known law to show the same fault.
    """
    rng = np.random.default_rng(test.seed(128))
    # The cells are chosen on draws of their own, since choosing them on the evidence would void the guarantee.
    pilot, ours = ([_as_if_sent(reference(rng)) for _ in range(samples)] for _ in range(2))
    with call.shown_on_failure(test):
        results = _draw(test, call, samples)
        views, rate = list(_views(pilot)), test.spend()
        for subject, view in views:
            seen = list(map(view, pilot))
            many_numbers = len(set(seen)) > MAX_OUTCOMES and all(map(_is_number, seen))
            cells = Intervals.quantiles(np.array(seen, float)) if many_numbers else Outcomes.commonest(seen)
            rough = np.bincount(cells.sort(seen), minlength=cells.size) / samples
            draws = Draws(cells.sort(map(view, results)), cells.groups, subject)
            if fault := against_draws(draws, cells.sort(map(view, ours)), rough, rate / len(views)):
                raise _wrong(test, call, results, fault)


def fault_under(law: Law, results: Sequence[Hashable], false_fail_rate: float, noun: str = "result") -> str | None:
    """What shows that `results` are not independent draws from `law`, if anything does."""
    cells: Intervals | Outcomes
    if callable(law):
        cells = Intervals(LEVELS, [f"in the lowest {100 * level:g}% of the distribution" for level in LEVELS])
        chances = np.diff([0, *sorted(LEVELS), 1, 1])
        found = cells.sort(float(law(result)) if _is_number(result) else None for result in results)  # type: ignore[arg-type]
    else:
        table = dict(law) if isinstance(law, Mapping) else dict(enumerate(law))
        if not (math.isclose(sum(table.values()), 1, abs_tol=1e-6) and min(table.values()) >= 0):
            raise ValueError(f"A law's chances are at least 0 and add up to 1, unlike {show(list(table.values()))}.")
        cells = Outcomes(map(plain, table))
        chances = np.bincount(cells.sort(map(plain, table)), list(table.values()), cells.size).astype(float)
        found = cells.sort(results)
    if (impossible := chances[found] == 0).any():
        first = int(impossible.argmax())
        return f"{noun.capitalize()} number {first + 1} was {show(results[first])}, which should never happen."
    return against_law(Draws(found, cells.groups, f"the {noun}"), chances / chances.sum(), false_fail_rate)


def _draw(test: Test, call: Call, count: int) -> list[Hashable]:
    exactly = Annotated[list[Any], Meta(min_length=count, max_length=count)]
    results = test.student.run(sampling.draw, call.name, call.arguments, call.keywords, count, returns=exactly)
    return list(map(plain, results))


def _as_if_sent(value: Any) -> Hashable:
    return plain(wire.decode(wire.encode(wire.Returned(value, ""))).value)  # type: ignore[union-attr]


def _is_number(value: Hashable) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _views(pilot: list[Hashable]) -> Iterator[tuple[str, Callable[[Any], Hashable]]]:
    """The aspects of a result to compare, each with its name."""
    yield "the result", lambda result: result
    if len(set(pilot)) <= MAX_OUTCOMES or not any(isinstance(result, tuple) for result in pilot):
        return
    yield "the number of entries", lambda result: len(_entries(result))
    for index in range(min(max(len(_entries(result)) for result in pilot), _MAX_ENTRIES)):
        yield f"entry {index}", lambda result, index=index: plain(_entries(result)[index : index + 1])  # type: ignore[misc]
    yield "a weighted sum of the entries", _weighted_sum


def _weighted_sum(result: Hashable) -> float:
    """Shows entries that move together. A plain sum is often constant, which would leave only rounding to compare."""
    return float(sum(entry * math.sqrt(index + 2) for index, entry in enumerate(_entries(result)) if _is_number(entry)))


def _entries(result: Hashable) -> list[Any]:
    return [entry for item in result for entry in _entries(item)] if isinstance(result, tuple) else [result]


def _wrong(test: Test, call: Call, results: list[Hashable], fault: str, mistakes: Sequence[Mistake[Law]] = ()) -> Wrong:
    wrong = Wrong(fault)
    with suppress(Failure):
        if len(set(results)) == 1:
            wrong.message = f"All {len(results):,} calls gave {show(results[0])}. {fault}"
            # A function that never draws gives one result too, so reseeding is named only when it is seen.
            if test.student.run(sampling.reseeds, call.name, call.arguments, call.keywords, returns=bool):
                wrong.diagnosis = _RESEEDS
        elif mistakes:
            more = _draw(test, call, 3 * len(results))  # laws that are both wrong may be close to each other
            wrong.diagnosis = diagnose(mistakes, lambda law: fault_under(law, more, FIT_LEVEL) is None)
    return wrong
