"""The first four tests judge the returned estimates, whatever arms were pulled. The next two judge the choices."""

from typing import Any

from _bandits.confirming import EXPLORATION_MISTAKES, confirm_choices
from _bandits.driver import BanditRun, play_bandit
from _bandits.problem import CLEAR_LEAD, Bandit
from _bandits.results import expect_reusable_args
from grader.api import EpisodicAudit, EpisodicRun, EpsilonGreedy, Test, check, expect_episodes, named, odd_value
from reference.bandits import BanditLearner, UnbiasedStep
from reference.mistakes import averaging as updates
from reference.mistakes.bandit_strategies import unbiased_step_mistakes
from reference.mistakes.choosing import greedy_mistakes
from reference.mistakes.words import ARM_CHOICES, ARM_ESTIMATES

MODES = ("average", "constant", "unbiased")
ESTIMATE_MISTAKES = [
    *updates.average_mistakes(ARM_ESTIMATES),
    *updates.step_size_mistakes(ARM_ESTIMATES),
    *named(updates.start_mistakes(ARM_ESTIMATES), "ignores_initial"),
    *updates.greedy_update_mistakes(ARM_ESTIMATES),
    *unbiased_step_mistakes(ARM_ESTIMATES),
]


def learner(run: EpisodicRun) -> BanditLearner:
    flags = run.flags
    kind = UnbiasedStep if flags["mode"] == "unbiased" else BanditLearner
    step_size = 0 if flags["mode"] == "average" else flags["alpha"]
    return kind(flags["bandits"], EpsilonGreedy(flags["epsilon"]), step_size, flags["initial"])


CHOICE_MISTAKES = [*greedy_mistakes(ARM_CHOICES), *EXPLORATION_MISTAKES]
AUDIT = EpisodicAudit(learner, ESTIMATE_MISTAKES, CHOICE_MISTAKES, confirm_choices=confirm_choices)


def play(
    test: Test,
    mode: str,
    steps: int,
    arms: int,
    *,
    alpha: float = 0.25,
    epsilon: float = 0,
    initial: float = 0,
    walk: float = 0.1,
    **problem: Any,
) -> BanditRun:
    flags = {"mode": mode, "alpha": alpha, "epsilon": epsilon, "initial": initial}
    return play_bandit(test, Bandit(arms=arms, steps=steps, walk=walk, **problem), flags)


def expect_updates(test: Test, mode: str) -> None:
    # A constant step forgets its start, so only a short call shows how the first updates go.
    runs = [
        play(test, mode, 30, 5, alpha=odd_value(test, 0.31, 0.38), epsilon=0.6),
        play(test, mode, 300, 9, alpha=odd_value(test, 0.02, 0.04), epsilon=0.4),
        play(test, mode, 20, 2, alpha=0.003, epsilon=0.5, mean=3),
    ]
    expect_episodes(*runs)
    AUDIT.values(test, *runs)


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
        play(test, mode, steps, arms, alpha=0.27, epsilon=0.5, initial=sign * odd_value(test, 1, 3))
        for mode in MODES
        for steps, arms, sign in ((6, 9, 1), (20, 4, -1))
    ]
    expect_episodes(*runs)
    AUDIT.values(test, *runs)


@check
def greedy_choice(test: Test) -> None:
    """Follows the best estimate as the arms drift, in every mode."""
    runs = [play(test, mode, 150, 5, mean=mean, trend=-4) for mode in MODES for mean in (1.5, -3)]
    AUDIT.choices(test, *runs)


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all arms alike, and never stops."""
    runs = [
        play(test, mode, steps, arms, epsilon=odd_value(test, *rates), walk=0.005, **CLEAR_LEAD)
        for mode, steps, arms, rates in (
            ("constant", 1700, 16, (0.93, 0.95)),
            ("average", 800, 3, (0.56, 0.64)),
            ("unbiased", 800, 4, (0.32, 0.37)),
        )
    ]
    AUDIT.choices(test, *runs)


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [
        play(
            test,
            mode,
            int(test.rng.integers(*lengths)),
            int(test.rng.integers(2, 16)),
            alpha=odd_value(test, 0.02, 0.9),
            epsilon=epsilon,
            initial=odd_value(test, -2, 4),
        )
        for mode in MODES
        for lengths, epsilon in (((400, 600), odd_value(test, 0.1, 0.9)), ((20, 60), 0))
    ]
    AUDIT.everything(test, *runs)
    expect_reusable_args(test, AUDIT, runs[::2])
