"""Each test judges the student's own rollouts. They are short, so that their first and last rewards both matter."""

from grader.api import Test, check
from grader.audit.gridworld.answers import draw_gamma
from grader.audit.gridworld.learner_audit import audit_estimates, audit_policy
from grader.audit.gridworld.rollouts import Run, Settings, play_rollouts


def play(test: Test) -> list[Run]:
    return play_rollouts(
        test,
        # Without exploring, a single action can prove a mistake.
        Settings(draw_gamma(test, 0.8, 0.88), length=int(test.rng.integers(11, 16)), rounds=8, epsilon=0),
        Settings(1, length=int(test.rng.integers(17, 24)), rounds=5, epsilon=0),
        Settings(draw_gamma(test, 0.6, 0.8), length=6, rounds=45, epsilon=int(test.rng.integers(61, 70)) / 100),
        Settings(draw_gamma(test, 0.3, 0.55), length=3, rounds=30, epsilon=int(test.rng.integers(21, 30)) / 100),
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
