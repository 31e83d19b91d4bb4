"""The two skills of policy iteration. Each is judged by itself, so a mistake in one keeps the credit for the other."""

from collections.abc import Callable, Sequence

from grader.audit.gridworld.planner import Planner, Round
from grader.audit.gridworld.planner_mistakes import EXACT_MISTAKES, ITERATIVE_MISTAKES
from grader.checks.diagnosis import diagnose
from grader.errors import Diagnosis, Wrong
from grader.sandbox.student import called_with


def audit_evaluation(rounds: Sequence[Round]) -> None:
    """Raises `Wrong` unless each round's values evaluate the student's policy of the round before."""
    _audit(rounds, Planner().against_values)


def audit_improvement(rounds: Sequence[Round]) -> None:
    """Raises `Wrong` unless each round's policy is greedy for the student's values of that round."""
    _audit(rounds, Planner().against_policy)
    # A stored answer can be greedy for its own values.
    if len({turn.after.policy.tobytes() for turn in rounds}) < 3:
        raise Wrong("Your policy hardly changes, whatever --gamma and --steps are.", _cause(rounds))


def _audit(rounds: Sequence[Round], objection: Callable[[Round], str | None]) -> None:
    for turn in rounds:
        if message := objection(turn):
            with called_with(turn.flags):
                raise Wrong(message, _cause(rounds))


def _cause(rounds: Sequence[Round]) -> Diagnosis | None:
    return diagnose(
        EXACT_MISTAKES if rounds[0].sweeps is None else ITERATIVE_MISTAKES,
        lambda model: not any(model.against_values(turn) or model.against_policy(turn) for turn in rounds),
    )
