"""The first four tests judge the returned estimates, whatever arms were pulled. The next two judge the choices."""

from typing import Any

from grader.api import Test, check
from grader.audit.bandits.estimate_mistakes import NONSTATIONARY_MISTAKES
from grader.audit.bandits.mistakes import BEST_ARM_MISTAKES, EXPLORATION_MISTAKES
from grader.audit.bandits.problems import CLEAR_LEAD, unusual
from grader.audit.bandits.results import audit_given_estimates, expect_estimates
from grader.audit.bandits.runs import BanditRun, play_bandit
from grader.environments.bandit import Bandit
from reference.bandits import EpsilonGreedy, UnbiasedEpsilonGreedy

MODES = ("average", "constant", "unbiased")


def play(
    test: Test,
    mode: str,
    steps: int,
    arms: int,
    *,
    alpha: float = 0.25,
    epsilon: float = 0,
    initial: float = 0,
    warm_up: int = 0,
    walk: float = 0.1,
    **problem: Any,
) -> BanditRun:
    kind = UnbiasedEpsilonGreedy if mode == "unbiased" else EpsilonGreedy
    learner = kind(arms=arms, step_size=0 if mode == "average" else alpha, epsilon=epsilon, initial=initial)
    bandit = Bandit(arms=arms, steps=steps, seed=test.seed(64), walk=walk, **problem)
    flags = {"mode": mode, "alpha": alpha, "epsilon": epsilon, "initial": initial}
    return play_bandit(test, learner, bandit, flags, warm_up=warm_up)


def expect_updates(test: Test, mode: str) -> None:
    # A constant step forgets its start, so only a short call shows how the first updates go.
    runs = [
        play(test, mode, 30, 5, alpha=unusual(test, 0.31, 0.38), epsilon=0.6),
        play(test, mode, 300, 9, alpha=unusual(test, 0.02, 0.04), epsilon=0.4),
    ]
    expect_estimates(test, runs, NONSTATIONARY_MISTAKES)


@check
def average(test: Test) -> None:
    """Averages each arm's rewards in the average mode."""
    expect_updates(test, "average")


@check
def constant_step(test: Test) -> None:
    """Moves estimates by alpha in the constant mode."""
    expect_updates(test, "constant")


@check
def unbiased_step(test: Test) -> None:
    """Divides alpha by each arm's trace in the unbiased mode."""
    expect_updates(test, "unbiased")


@check
def initial_values(test: Test) -> None:
    """Starts every call from the initial value, which an untried arm keeps."""
    runs = [
        play(test, mode, steps, arms, alpha=0.27, epsilon=0.5, initial=sign * unusual(test, 1, 3))
        for mode in MODES
        for steps, arms, sign in ((6, 9, 1), (20, 4, -1))
    ]
    expect_estimates(test, runs, NONSTATIONARY_MISTAKES)


@check
def greedy_choice(test: Test) -> None:
    """Follows the best estimate as the arms drift, in every mode."""
    runs = [play(test, mode, 150, 5, mean=mean, trend=-4) for mode in MODES for mean in (1.5, -3)]
    audit_given_estimates(test, runs, BEST_ARM_MISTAKES, NONSTATIONARY_MISTAKES)


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all arms alike, and never stops."""
    runs = [
        play(test, mode, steps, arms, epsilon=unusual(test, *rates), walk=0.005, **CLEAR_LEAD)
        for mode, steps, arms, rates in (
            ("constant", 3000, 8, (0.7, 0.76)),
            ("average", 1300, 3, (0.56, 0.64)),
            ("unbiased", 1300, 4, (0.32, 0.37)),
        )
    ]
    audit_given_estimates(test, runs, EXPLORATION_MISTAKES, NONSTATIONARY_MISTAKES)


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [
        play(
            test,
            mode,
            int(test.rng.integers(*lengths)),
            int(test.rng.integers(2, 16)),
            alpha=unusual(test, 0.02, 0.9),
            epsilon=epsilon,
            initial=unusual(test, -2, 4),
        )
        for mode in MODES
        for lengths, epsilon in (((400, 600), unusual(test, 0.1, 0.9)), ((20, 60), 0))
    ]
    expect_estimates(test, runs, NONSTATIONARY_MISTAKES)
    audit_given_estimates(test, runs, [], [])
