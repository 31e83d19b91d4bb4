"""Each test calls `main` with more and more steps, and judges one half of every round."""

from _gridworld.planner import Round, play_rounds
from _gridworld.planner_audit import audit_evaluation, audit_improvement
from grader.api import Test, check, odd_value


def play(test: Test) -> list[Round]:
    return [
        # Only a low gamma shows whether the improvement discounts.
        *play_rounds(test, odd_value(test, 0.25, 0.45), rounds=6),
        *play_rounds(test, odd_value(test, 0.7, 0.87), rounds=9),
        # So close to 1, a fixed number of sweeps is far from the solution.
        *play_rounds(test, 0.999, rounds=5),
    ]


@check
def evaluation(test: Test) -> None:
    """Solves for the exact values of the policy."""
    audit_evaluation(play(test))


@check
def improvement(test: Test) -> None:
    """Makes the policy greedy for the values."""
    audit_improvement(play(test))


@check
def other_evaluation(test: Test) -> None:
    """Evaluates with settings that the public tests do not use."""
    audit_evaluation(play(test))


@check
def other_improvement(test: Test) -> None:
    """Improves with settings that the public tests do not use."""
    audit_improvement(play(test))
