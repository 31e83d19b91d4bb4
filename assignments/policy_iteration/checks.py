"""Each test calls `main` with more and more steps, and judges one half of every round."""

from _gridworld.planner import Round, play_rounds
from _gridworld.planner_audit import audit_evaluation, audit_improvement
from grader.api import Test, check, odd_value


def play(test: Test) -> list[Round]:
    return [
        # Only a low gamma shows whether the improvement discounts. The policy also settles within these rounds.
        *play_rounds(test, odd_value(test, 0.25, 0.45), rounds=9, sweeps=int(test.rng.integers(2, 5))),
        *play_rounds(test, odd_value(test, 0.6, 0.85), rounds=6, sweeps=1),
        *play_rounds(test, 1, rounds=5, sweeps=int(test.rng.integers(11, 15))),
        # Undiscounted values never settle, so this shows a cap on the rounds.
        *play_rounds(test, 1, rounds=1, sweeps=1, after=int(test.rng.integers(101, 110))),
    ]


@check
def evaluation(test: Test) -> None:
    """Evaluates the policy by sweeps over the states."""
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
