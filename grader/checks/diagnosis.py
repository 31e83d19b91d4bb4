"""Names a mistake, when one explains all that was seen and no other does as well."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from grader.errors import Diagnosis
from reference.changes import Mistake as Mistake

Model = TypeVar("Model")

# A mistake is tested as a correct solution is, but must not even look unlikely.
FIT_LEVEL = 1e-3
_CLEAR_LEAD = 3.0  # in log-likelihood: twenty to one


def diagnose(mistakes: Iterable[Mistake[Model]], fit: Callable[[Model], float | bool | None]) -> Diagnosis | None:
    """The one mistake that explains what was seen, or None if there is none or another does about as well.

    `fit(model)` says whether a mistake's model explains it: False or None if not, and else True or a log-likelihood.
    """
    fits = [
        (score, mistake) for mistake in mistakes if (score := fit(mistake.model)) is not None and score is not False
    ]
    if not fits:
        return None
    top, best = max(fits, key=lambda pair: pair[0])
    if any(mistake.name != best.name and score > top - _CLEAR_LEAD for score, mistake in fits):
        return None
    return Diagnosis(best.name, best.text)
