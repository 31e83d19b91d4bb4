"""The two skills of policy iteration. Each is judged by itself, so a mistake in one keeps the credit for the other."""

import functools
from collections.abc import Callable, Sequence

from grader.api import Diagnosis, FaultyLine, Wrong, called_with, diagnose

from .planner import Planner, Round
from .planner_lines import locate_evaluation, locate_improvement
from .planner_mistakes import EXACT_MISTAKES, ITERATIVE_MISTAKES


def audit_evaluation(rounds: Sequence[Round]) -> None:
    """Raises `Wrong` unless each round's values evaluate the student's policy of the round before."""
    _audit(rounds, Planner().against_values, locate_evaluation)


def audit_improvement(rounds: Sequence[Round]) -> None:
    """Raises `Wrong` unless each round's policy is greedy for the student's values of that round."""
    _audit(rounds, Planner().against_policy, locate_improvement)
    # A stored answer can be greedy for its own values. Wrong values may lead to few policies, but still vary.
    if len({turn.after.values.tobytes() for turn in rounds}) < 3:
        raise Wrong("Your result hardly changes, whatever --gamma and --steps are.", _cause(rounds))


def _audit(
    rounds: Sequence[Round],
    objection: Callable[[Round], str | None],
    locate: Callable[..., FaultyLine | None],
) -> None:
    for turn in rounds:
        if message := objection(turn):
            wrong = Wrong(message, _cause(rounds))
            wrong.locate = functools.partial(locate, failed=turn)
            with called_with(turn.flags):
                raise wrong


def _cause(rounds: Sequence[Round]) -> Diagnosis | None:
    return diagnose(
        EXACT_MISTAKES if rounds[0].sweeps is None else ITERATIVE_MISTAKES,
        lambda model: not any(model.against_values(turn) or model.against_policy(turn) for turn in rounds),
    )
