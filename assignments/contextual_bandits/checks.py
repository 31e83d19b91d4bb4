"""The first three tests judge the returned estimates, whatever arms were pulled. The next two judge the choices."""

from typing import Any

from grader.api import Test, check
from grader.audit.bandits.estimate_mistakes import CONTEXTUAL_MISTAKES
from grader.audit.bandits.mistakes import BEST_ARM_MISTAKES, EXPLORATION_MISTAKES
from grader.audit.bandits.problems import CLEAR_LEAD, CLOSE_RACE, unusual
from grader.audit.bandits.results import audit_given_estimates, expect_estimates
from grader.audit.bandits.runs import BanditRun, play_bandit
from grader.environments.bandit import Bandit
from reference.bandits import EpsilonGreedy


def play(
    test: Test,
    steps: int,
    states: int,
    arms: int,
    *,
    alpha: float = 0,
    epsilon: float = 0,
    initial: float = 0,
    warm_up: int = 0,
    **problem: Any,
) -> BanditRun:
    learner = EpsilonGreedy(arms=arms, step_size=alpha, epsilon=epsilon, initial=initial)
    bandit = Bandit(states=states, arms=arms, steps=steps, seed=test.seed(64), **problem)
    flags = {"states": states, "alpha": alpha, "epsilon": epsilon, "initial": initial}
    return play_bandit(test, learner, bandit, flags, warm_up=warm_up)


def expect_updates(test: Test, alpha: float) -> None:
    runs = [
        play(test, 60, 3, 4, alpha=alpha, epsilon=0.6),
        play(test, 300, 7, 2, alpha=alpha / 4, epsilon=0.4),
    ]
    expect_estimates(test, runs, CONTEXTUAL_MISTAKES)


@check
def averaging(test: Test) -> None:
    """Averages the rewards of each state and arm when alpha is 0."""
    expect_updates(test, 0)


@check
def constant_step(test: Test) -> None:
    """Moves the estimate of each state and arm by the step size alpha."""
    expect_updates(test, unusual(test, 0.33, 0.44))


@check
def initial_values(test: Test) -> None:
    """Starts every call from the initial value, which an untried arm keeps."""
    runs = [
        play(test, steps, 3, 4, alpha=alpha, epsilon=0.5, initial=sign * unusual(test, 1, 3))
        for alpha in (0, 0.27)
        for steps, sign in ((8, 1), (40, -1))
    ]
    expect_estimates(test, runs, CONTEXTUAL_MISTAKES)


@check
def greedy_choice(test: Test) -> None:
    """Pulls the best arm of the current state."""
    runs = [
        play(test, 300, 4, 5, mean=-1),
        play(test, 300, 3, 4, **CLOSE_RACE),
        # While all rewards are negative, code that sticks to arm 0 looks as if it sought the worst arm.
        play(test, 300, 5, 3, alpha=0.3, mean=3, trend=-12),
    ]
    audit_given_estimates(test, runs, BEST_ARM_MISTAKES, CONTEXTUAL_MISTAKES)


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all arms alike."""
    runs = [
        play(test, 3000, 2, 7, epsilon=unusual(test, 0.7, 0.76), **CLEAR_LEAD),
        play(test, 1500, 5, 3, alpha=0.3, epsilon=unusual(test, 0.56, 0.64), **CLEAR_LEAD),
    ]
    audit_given_estimates(test, runs, EXPLORATION_MISTAKES, CONTEXTUAL_MISTAKES)


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [
        play(
            test,
            int(test.rng.integers(*lengths)),
            int(test.rng.integers(2, 10)),
            int(test.rng.integers(2, 10)),
            alpha=alpha,
            epsilon=epsilon,
            initial=unusual(test, -2, 4),
        )
        for lengths, epsilon in (((500, 700), unusual(test, 0.1, 0.9)), ((60, 120), 0))
        for alpha in (0, unusual(test, 0.02, 0.9))
    ]
    expect_estimates(test, runs, CONTEXTUAL_MISTAKES)
    audit_given_estimates(test, runs, [], [])
