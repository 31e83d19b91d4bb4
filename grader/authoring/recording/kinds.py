"""What a handout runs in place of each kind of check. Each function takes the arguments of its namesake."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from grader.checks import distribution, example, threshold
from grader.checks.calls import Call
from grader.checks.diagnosis import Mistake
from grader.checks.test import Test
from grader.recorded.cases import expect_cases
from grader.recorded.records import Item, Request, Rerun
from grader.sandbox.worker.program import Program

_CASES_FOR_EACH_EXAMPLE = 2  # recorded cases are not shrunk, so more of them give a simpler failure


class Weaker(list[Item]):
    """Items that test less than the check which they stand for."""


def _generated_calls(test: Test, name: str, arguments: Any, count: int) -> list[Call]:
    from grader.checks.property import _Search

    calls: list[Call] = []
    _Search(test, name, calls.append).run(arguments, count)
    return sorted(calls, key=lambda call: len(str(call)))


def _only_calling(calls: Sequence[Call]) -> Weaker:
    return Weaker(
        Request(call=f"Called as {call}", function=Program.call, arguments=(call.name, call.arguments, call.keywords))
        for call in calls
    )


def expect_value(test: Test, call: Call, expected: Any, **keywords: Any) -> list[Item]:
    return [Rerun(function=example.expect_value, arguments=(call, expected), keywords=keywords)]


def agrees_with(
    test: Test,
    name: str,
    arguments: Any,
    reference: Callable[..., Any],
    mistakes: Sequence[Mistake[Callable[..., Any]]] = (),
    *,
    examples: int = 50,
    tolerance: float = example.TOLERANCE,
) -> list[Item]:
    def result_of(model: Callable[..., Any], call: Call) -> Any:
        with np.errstate(all="ignore"), suppress(ArithmeticError):
            return np.asarray(call.on(model), float)

    calls = _generated_calls(test, name, arguments, _CASES_FOR_EACH_EXAMPLE * examples)
    known = [replace(each, model=[result_of(each.model, call) for call in calls]) for each in mistakes]  # type: ignore[arg-type]
    return [Rerun(function=expect_cases, arguments=([(call, call.on(reference)) for call in calls], known, tolerance))]


def for_all(test: Test, name: str, arguments: Any, holds: Any, *, examples: int = 50) -> list[Item]:
    """`holds` may be an oracle, so the calls must only not fail."""
    return _only_calling(_generated_calls(test, name, arguments, examples))


def expect_law(test: Test, call: Call, law: Any, mistakes: Sequence[Mistake[Any]] = (), **keywords: Any) -> list[Item]:
    if callable(law):
        return _only_calling([call])
    known = [each for each in mistakes if not callable(each.model)]
    return [Rerun(function=distribution.expect_law, arguments=(call, law, known), keywords=keywords)]


def expect_same_law(test: Test, call: Call, reference: Any, **keywords: Any) -> list[Item]:
    return _only_calling([call])


def reach_threshold(test: Test, make_env: Any, reference: Any = None, **keywords: Any) -> list[Item]:
    """`reference` could be a learner, so only its returns are kept."""
    returns = reference and partial(np.asarray, reference())
    return [Rerun(function=threshold.reach_threshold, arguments=(make_env, returns), keywords=keywords)]


KINDS: dict[str, Callable[..., list[Item]]] = {
    each.__name__: each for each in (expect_value, agrees_with, for_all, expect_law, expect_same_law, reach_threshold)
}
