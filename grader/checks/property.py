"""Does it hold on generated inputs? Hypothesis runs here, on the trusted side, and shrinks what fails."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase
from hypothesis.internal.conjecture import providers
from hypothesis.strategies import SearchStrategy, tuples

from grader.checks.calls import Call, has_ended
from grader.checks.diagnosis import Mistake, diagnose
from grader.checks.example import TOLERANCE, expect_equal
from grader.checks.test import Test
from grader.checks.values import close, numbers
from grader.errors import Diagnosis, Failure, Wrong

# A strategy for each argument, or one for the tuple of them all, where they depend on each other.
Arguments = Sequence[SearchStrategy[Any]] | SearchStrategy[tuple[Any, ...]]

MAX_SHRINKING_CALLS = 150  # a count, since a time would make the message depend on the machine
_CALLS_TO_NAME_A_MISTAKE = 20


def for_all(test: Test, name: str, arguments: Arguments, holds: Callable[..., object], *, examples: int = 50) -> None:
    """Calls the student's function `name` on generated arguments, and then `holds(result, *arguments)`.

    `holds` objects by raising `Wrong` or returning False. The result is the student's word: read it with `numbers` or
    `expect_equal`. The failure shown, be it an objection or the student's exception, is the simplest one found.
    """

    def attempt(call: Call) -> None:
        with call.shown_on_failure(test):
            verdict = holds(call.on_student(test), *call.arguments)
            if verdict is not None and not verdict:
                raise Wrong("The result does not have the property that this test asks for.")

    _Search(test, name, attempt).run(arguments, examples)


def agrees_with(
    test: Test,
    name: str,
    arguments: Arguments,
    reference: Callable[..., Any],
    mistakes: Sequence[Mistake[Callable[..., Any]]] = (),
    *,
    examples: int = 50,
    tolerance: float = TOLERANCE,
) -> None:
    """The student's function `name` gives what `reference` gives. A mistake is a faulty `reference`, giving numbers."""
    seen: list[tuple[Call, Any]] = []

    def holds(result: Any, *values: Any) -> None:
        call = Call(name, *values)
        seen.append((call, result))
        expect_equal(result, call.on(reference), tolerance=tolerance)

    try:
        for_all(test, name, arguments, holds, examples=examples)
    except Wrong as wrong:
        if mistakes:
            wrong.diagnosis = _name_mistake(test, name, arguments, mistakes, seen, tolerance)
        raise


def _name_mistake(
    test: Test,
    name: str,
    arguments: Arguments,
    mistakes: Sequence[Mistake[Callable[..., Any]]],
    seen: list[tuple[Call, Any]],
    tolerance: float,
) -> Diagnosis | None:
    def explains(model: Callable[..., Any], call: Call, result: Any) -> bool:
        with np.errstate(all="ignore"), suppress(Wrong, ArithmeticError):
            modelled = np.asarray(call.on(model), float)
            found = numbers(result, modelled.shape, "The result")
            return bool((close(found, modelled, tolerance) | np.isnan(found) & np.isnan(modelled)).all())
        return False

    # Shrunk inputs are so plain that many mistakes agree on them, so it takes some fresh ones too.
    survey = _Search(test, name, lambda call: seen.append((call, call.on_student(test))))
    try:
        survey.run(arguments, _CALLS_TO_NAME_A_MISTAKE, shrinking_calls=0)
    except Failure:
        return None
    return diagnose(mistakes, lambda model: all(explains(model, call, result) for call, result in seen))


class _Stop(BaseException):
    """Ends a search. Hypothesis would take an `Exception` for one more failure to shrink."""


class _Falsified(Exception):
    """Stands for every failure, so that an exception may shrink to a wrong value, or the reverse."""


class _Search:
    def __init__(self, test: Test, name: str, attempt: Callable[[Call], None]) -> None:
        self._test = test
        self._name = name
        self._attempt = attempt
        self._error: Exception | None = None
        # No input is tried twice: Hypothesis gives up on a function whose answer changes, and a student's may.
        self._outcomes: dict[str, Failure | None] = {}

    def run(self, arguments: Arguments, examples: int, shrinking_calls: int = MAX_SHRINKING_CALLS) -> None:
        @hypothesis.seed(self._test.seed(64))
        @hypothesis.settings(
            max_examples=examples,
            phases=(Phase.generate, Phase.shrink),
            database=None,
            deadline=None,
            derandomize=False,
            print_blob=False,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(arguments if isinstance(arguments, SearchStrategy) else tuples(*arguments))
        def search(values: tuple[Any, ...]) -> None:
            nonlocal shrinking_calls
            if failure := self._outcome(Call(self._name, *values)):
                self._error = failure
            if self._error and (shrinking_calls := shrinking_calls - 1) < 0:
                raise _Stop
            if failure:
                raise _Falsified

        with _isolated(), suppress(_Stop, _Falsified):
            search()
        if self._error:
            raise self._error

    def _outcome(self, call: Call) -> Failure | None:
        if (key := str(call)) not in self._outcomes:
            try:
                self._attempt(call)
                self._outcomes[key] = None
            except hypothesis.errors.UnsatisfiedAssumption:
                raise
            except Exception as error:
                if not isinstance(error, Failure) or error.verdict == "memory" or has_ended(self._test):
                    self._error = error
                    raise _Stop from None
                self._outcomes[key] = error
        return self._outcomes[key]


@contextmanager
def _isolated() -> Iterator[None]:
    """Hypothesis has no setting for two habits: it draws literals from imported modules, and it keeps a folder."""
    literals: Any = {"_get_local_constants": lambda: vars(providers)["Constants"](), "CONSTANTS_CACHE": {}}
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch("hypothesis.configuration.__hypothesis_home_directory", Path(folder)),
        mock.patch.multiple(providers, create=True, **literals),  # older releases have neither name, nor the habit
    ):
        yield
