"""Each test judges the student's own rollouts. They are short, so that their first and last rewards both matter."""

from _gridworld.learner_audit import audit_estimates, audit_policy
from _gridworld.rollouts import RolloutRun, Settings, play_rollouts
from grader.api import Test, check, odd_value


def play(test: Test) -> list[RolloutRun]:
    return play_rollouts(
        test,
        Settings(odd_value(test, 0.6, 0.85), length=int(test.rng.integers(3, 6)), rounds=14),
        Settings(odd_value(test, 0.3, 0.55), length=2, rounds=20),
        Settings(1, length=int(test.rng.integers(11, 16)), rounds=6),
        # The policy may have settled in the others. Here its last improvement shows.
        Settings(odd_value(test, 0.6, 0.85), length=4, rounds=1),
    )


@check
def estimates(test: Test) -> None:
    """Averages the discounted returns of its rollouts."""
    audit_estimates(test, play(test))


@check
def policy(test: Test) -> None:
    """Follows the policy, and improves it after each round."""
    audit_policy(test, play(test))


@check
def other_estimates(test: Test) -> None:
    """Averages returns with settings that the public tests do not use."""
    audit_estimates(test, play(test))


@check
def other_policy(test: Test) -> None:
    """Follows and improves the policy with settings that the public tests do not use."""
    audit_policy(test, play(test))
