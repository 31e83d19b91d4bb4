"""Names a mistake, when one explains all that was seen and no other does as well."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from grader.errors import Diagnosis

Model = TypeVar("Model")

# A mistake is tested as a correct solution is, but must not even look unlikely.
FIT_LEVEL = 1e-3
_CLEAR_LEAD = 3.0  # in log-likelihood: twenty to one


@dataclass(frozen=True)
class Mistake(Generic[Model]):
    """A known bug. Several may share a name, such as one for each value that could be hard-coded."""

    name: str  # the wrong/ example that makes it has the same name
    text: str  # says what the code does, and what it should do; quotes no input of the test
    model: Model


def diagnose(mistakes: Iterable[Mistake[Model]], fit: Callable[[Model], float | bool | None]) -> Diagnosis | None:
    """`fit` says if a model explains the evidence: False or None if not, else True or a log-likelihood."""
    fits = [
        (score, mistake) for mistake in mistakes if (score := fit(mistake.model)) is not None and score is not False
    ]
    if not fits:
        return None
    top, best = max(fits, key=lambda pair: pair[0])
    if any(mistake.name != best.name and score > top - _CLEAR_LEAD for score, mistake in fits):
        return None
    return Diagnosis(best.name, best.text)
