"""Are a random function's results independent draws from the right law?

A correct function fails each check with a chance of at most `test.spend()`, however many results are drawn. So a check
goes on drawing while there is doubt. docs/statistics.md has the argument.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from grader.checks.calls import Call, expect_call
from grader.checks.cells import all_plain
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.laws import KnownLaw, Law, SampledLaw
from grader.checks.longer_look import FIRST_LOOK, fault_in_draws
from grader.checks.sequences import fault_among
from grader.checks.test import Test
from grader.checks.values import show
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox import wire
from grader.sandbox.worker import sampling

_LOOKS_FOR_A_DIAGNOSIS = 4  # laws that are both wrong may be close to each other

_RESEEDS = Diagnosis(
    "reseeds",
    "The function seeds a generator each time it is called, so every call draws the same numbers. "
    "Seed once, outside the function.",
)


def expect_law(
    test: Test, call: Call, law: Law, mistakes: Sequence[Mistake[Law]] = (), *, samples: int | None = None
) -> None:
    """Raises `Wrong` unless the call's results are independent draws from `law`.

    `expect_law(test, Call("toss"), {"heads": 0.5, "tails": 0.5})`. A law is a dictionary of chances, a list of the
    chances of 0, 1, 2, ..., or a continuous distribution function. The model of a mistake is the law that it gives.
    To give the function a generator, pass `np.random.default_rng(test.seed())` in the call.

    It calls the function often enough to show a chance that is off by 0.02, or a result of chance 0.003 that never
    comes. With `samples`, it calls it that often, and goes on only if the results look suspicious.
    """
    expect_call(call)
    evidence = KnownLaw(law)
    with call.shown_on_failure(test):
        sampler = _Sampler(test, call, samples)
        if fault := fault_in_draws(evidence, sampler.first, sampler.more, test.spend(), thorough=samples is None):
            wrong = sampler.wrong(fault)
            if mistakes and sampler.has_varied:
                wrong.diagnosis = _diagnosis(sampler, evidence.results, mistakes)
            raise wrong


def expect_same_law(
    test: Test, call: Call, reference: Callable[[np.random.Generator], Any], *, samples: int | None = None
) -> None:
    """Raises `Wrong` unless the call's results are distributed as those of your `reference(rng)`.

    They may be numbers, text, or sequences of these. Of a sequence of numbers that takes many values, the first entries
    and a weighted sum are compared. `samples` is as in `expect_law`, which needs half the calls to show the same fault.
    """
    expect_call(call)
    rng = np.random.default_rng(test.seed(128))
    evidence = SampledLaw(lambda count: _as_if_sent(reference, rng, count), samples or FIRST_LOOK)
    with call.shown_on_failure(test):
        sampler = _Sampler(test, call, samples)
        if fault := fault_in_draws(evidence, sampler.first, sampler.more, test.spend(), thorough=samples is None):
            raise sampler.wrong(fault)


def fault_under(law: Law, results: Sequence[Hashable], false_fail_rate: float, noun: str = "result") -> str | None:
    """What shows that `results`, which are at hand, are not independent draws from `law`, if anything does."""
    evidence = KnownLaw(law, noun)
    return evidence.add(results) or fault_among(evidence.on_shares() + evidence.on_order(), false_fail_rate)


class _Sampler:
    """Draws results from the student's function."""

    def __init__(self, test: Test, call: Call, samples: int | None) -> None:
        count = FIRST_LOOK if samples is None else samples
        if count < 1:
            raise ValueError("`samples` must be at least 1.")
        self._student = test.student
        self._call = call.name, call.arguments, call.keywords
        exactly = Annotated[list[Any], Meta(min_length=count, max_length=count)]
        self.first = all_plain(self._student.run(sampling.draw, *self._call, count, returns=exactly))
        self.has_varied = len(set(self.first)) > 1
        self._count = count
        self._deadline = time.thread_time() + test.limits.cpu_seconds  # for the judge, whose reference may be slow

    def more(self, count: int) -> list[Hashable]:
        """In overtime, so fewer or none if that has run out. Never more than at first, which fitted into a message."""
        if time.thread_time() > self._deadline:
            return []
        count = min(count, len(self.first))
        at_most = Annotated[list[Any], Meta(max_length=count)]
        with self._student.overtime() as time_left:
            results = all_plain(self._student.run(sampling.draw_more, *self._call, count, time_left, returns=at_most))
        self.has_varied = self.has_varied or any(result != self.first[0] for result in results)
        self._count += len(results)
        return results

    def wrong(self, fault: str) -> Wrong:
        if self.has_varied:
            return Wrong(fault)
        wrong = Wrong(f"All {self._count:,} calls gave {show(self.first[0])}. {fault}")
        # A function that never draws gives one result too, so reseeding is named only when it is seen.
        with suppress(Failure):
            if self._student.run(sampling.reseeds, *self._call, returns=bool):
                wrong.diagnosis = _RESEEDS
        return wrong


def _diagnosis(sampler: _Sampler, seen: list[Hashable], mistakes: Sequence[Mistake[Law]]) -> Diagnosis | None:
    results, wanted = list(seen), _LOOKS_FOR_A_DIAGNOSIS * len(sampler.first)
    with suppress(Failure):
        while len(results) < wanted and (more := sampler.more(wanted - len(results))):
            results += more
        return diagnose(mistakes, lambda law: fault_under(law, results, FIT_LEVEL) is None)
    return None


def _as_if_sent(
    reference: Callable[[np.random.Generator], Any], rng: np.random.Generator, count: int
) -> list[Hashable]:
    """Results of the reference, in the form in which the student's arrive."""
    values = [sampling.snapshot(reference(rng)) for _ in range(count)]
    return all_plain(wire.decode(wire.encode(wire.Returned(values, ""))).value)  # type: ignore[union-attr]
