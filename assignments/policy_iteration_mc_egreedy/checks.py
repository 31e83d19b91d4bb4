"""Each test judges the student's own rollouts. They are short, so that their first and last rewards both matter."""

from _gridworld.learner_audit import audit_estimates, audit_policy
from _gridworld.rollouts import RolloutRun, Settings, play_rollouts
from grader.api import Test, check, odd_value


def play(test: Test) -> list[RolloutRun]:
    return play_rollouts(
        test,
        # Without exploring, a single action can prove a mistake.
        Settings(odd_value(test, 0.8, 0.88), length=int(test.rng.integers(11, 16)), rounds=8, epsilon=0),
        Settings(1, length=int(test.rng.integers(17, 24)), rounds=5, epsilon=0),
        # A step says most about a small error in the rate when ε is near 1.
        Settings(odd_value(test, 0.6, 0.8), length=12, rounds=30, epsilon=odd_value(test, 0.93, 0.95)),
        Settings(odd_value(test, 0.3, 0.55), length=3, rounds=30, epsilon=int(test.rng.integers(21, 30)) / 100),
    )


@check
def estimates(test: Test) -> None:
    """Averages the discounted returns of its rollouts."""
    audit_estimates(test, play(test))


@check
def policy(test: Test) -> None:
    """Follows the policy ε-greedily, and improves it after each round."""
    audit_policy(test, play(test))


@check
def other_estimates(test: Test) -> None:
    """Averages returns with settings that the public tests do not use."""
    audit_estimates(test, play(test))


@check
def other_policy(test: Test) -> None:
    """Follows and improves the policy with settings that the public tests do not use."""
    audit_policy(test, play(test))
