"""Each of the first five tests is set up so that one skill decides it. The last two mix them all."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from _bandits.confirming import EXPLORATION_MISTAKES, is_in_exploring, runs_of_exploring
from _bandits.driver import BanditRun, play_bandit
from _bandits.problem import CLEAR_LEAD, CLOSE_RACE, Bandit
from _bandits.results import expect_mean_reward, expect_reusable_args
from grader.api import EpisodicAudit, EpisodicRun, EpsilonGreedy, Mistake, Test, Wrong, check, odd_value
from reference.bandits import BanditLearner
from reference.mistakes import averaging as updates
from reference.mistakes.choosing import greedy_mistakes
from reference.mistakes.words import ARM_CHOICES

MISTAKES = [
    *updates.average_mistakes(ARM_CHOICES),
    *updates.step_size_mistakes(ARM_CHOICES),
    *updates.start_mistakes(ARM_CHOICES),
    *updates.greedy_update_mistakes(ARM_CHOICES),
    *greedy_mistakes(ARM_CHOICES),
    *EXPLORATION_MISTAKES,
]


def play(
    test: Test,
    steps: int,
    *,
    arms: int = 10,
    alpha: float = 0,
    epsilon: float = 0,
    initial: float = 0,
    **problem: Any,
) -> BanditRun:
    flags = {"alpha": alpha, "epsilon": epsilon, "initial": float(initial)}
    return play_bandit(test, Bandit(arms=arms, steps=steps, **problem), flags)


def learner(run: EpisodicRun) -> BanditLearner:
    flags = run.flags
    return BanditLearner(flags["bandits"], EpsilonGreedy(flags["epsilon"]), flags["alpha"], flags["initial"])


def confirm(test: Test, mistake: Mistake[Any], failed: EpisodicRun) -> list[BanditRun]:
    if is_in_exploring(mistake):
        return runs_of_exploring(test, mistake, failed)
    settings = {name: failed.flags[name] for name in ("alpha", "epsilon", "initial")}
    race = CLOSE_RACE | {"mean": settings["initial"] - 0.2}
    return [play(test, 400, arms=failed.action_count, **settings, **race)]


AUDIT = EpisodicAudit(learner, choice_mistakes=MISTAKES, confirm_choices=confirm)
UNNAMED = EpisodicAudit(learner)


def audit_update_rule(test: Test, *runs: BanditRun) -> None:
    """These runs have ε = 0. Code that explores all the same loses `exploration`, and should not lose this test too."""
    try:
        AUDIT.choices(test, *runs)
    except Wrong as first:
        # After one pull an arm is far above the untried ones, so under any update rule greedy code stays with it.
        actions = play(test, 1500, mean=9, **CLEAR_LEAD).trace.actions[500:]
        stray_rate = float(np.mean(actions != np.bincount(actions).argmax())) / 0.9
        if not 0.02 < stray_rate < 0.7:
            raise
        # Exploring blurs the evidence, so the runs are longer.
        longer = [replace(run.again(3 * run.planned), coin=None, again=None) for run in runs if run.again]
        try:
            replace(UNNAMED, readings=[{"epsilon": stray_rate * share} for share in (1, 0.9, 1.1)]).choices(
                test, *longer
            )
        except Wrong:
            raise first from None
        test.note("Your updates look right, but your code explores although epsilon is 0. See the test `exploration`.")


def audit_with_either_update_rule(test: Test, play_with_alpha: Callable[[float], list[BanditRun]]) -> None:
    """A broken update rule loses its own test, and should not lose this one too."""
    try:
        AUDIT.choices(test, *play_with_alpha(0))
    except Wrong as first:
        try:
            UNNAMED.choices(test, *play_with_alpha(0.25))
        except Wrong:
            raise first from None


@check
def averaging(test: Test) -> None:
    """Averages each arm's rewards when alpha is 0."""
    audit_update_rule(test, play(test, 500, **CLOSE_RACE))


@check
def constant_step(test: Test) -> None:
    """Moves estimates by the step size alpha."""
    usual = play(test, 400, alpha=odd_value(test, 0.33, 0.44), **CLOSE_RACE)
    # However small, it is still a constant step. Large rewards keep its updates well above the tolerance for ties.
    tiny = play(test, 60, arms=4, alpha=0.0007, spread=0, mean=-40, noise=20)
    audit_update_rule(test, usual, tiny)


@check
def initial_values(test: Test) -> None:
    """Starts every call from the initial value."""

    def play_with_alpha(alpha: float) -> list[BanditRun]:
        return [
            play(test, 50, alpha=alpha, initial=initial, mean=initial - 0.5, spread=0.5, trend=-1)
            for initial in (3, -2.5, 0.6, 1.5)
        ]

    audit_with_either_update_rule(test, play_with_alpha)


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all arms alike."""

    def play_with_alpha(alpha: float) -> list[BanditRun]:
        # A step says most about a small error in the rate when ε is near 1 and there are many arms. It says most about
        # the best arm's share when there are few.
        many = play(test, 1650, arms=16, epsilon=odd_value(test, 0.93, 0.95), alpha=alpha, **CLEAR_LEAD)
        few = play(test, 400, arms=3, epsilon=odd_value(test, 0.56, 0.64), alpha=alpha, **CLEAR_LEAD | {"warm_up": 50})
        never = play(test, 40, alpha=alpha, mean=9, spread=0.1, noise=0.1)
        return [many, few, never]

    audit_with_either_update_rule(test, play_with_alpha)


@check
def returned_value(test: Test) -> None:
    """Plays episode_length steps and returns their mean reward."""
    expect_mean_reward(
        play(test, 7, epsilon=0.3, mean=2),
        play(test, 60, alpha=0.2, epsilon=0.1, initial=1, mean=-1.5),
        play(test, 23, initial=2),
    )


@check
def all_together(test: Test) -> None:
    """Learns from exploring steps too, in any setting."""
    runs = [
        play(test, 600, arms=2, epsilon=0.4, initial=0.5, **CLOSE_RACE),  # also more pulls than a byte can count
        play(test, 500, arms=5, alpha=0.07, epsilon=0.35, initial=-0.5, **CLOSE_RACE),
        play(test, 300, arms=13, alpha=0.6, epsilon=0.04, initial=2, mean=1),
        play(test, 80, arms=2, alpha=1, initial=-3, mean=-6, trend=-8),
        play(test, 100, arms=24, initial=12, mean=10, trend=-3),
        play(test, 80, arms=6, alpha=0.15, initial=1.5),
        play(test, 80, arms=3, initial=-1, mean=-12, spread=0.2, trend=-4),
    ]
    AUDIT.choices(test, *runs)
    expect_mean_reward(*runs)
    expect_reusable_args(test, AUDIT, runs[:2])


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [
        play(
            test,
            int(test.rng.integers(*lengths)),
            arms=int(test.rng.integers(2, 16)),
            alpha=alpha,
            epsilon=epsilon,
            initial=odd_value(test, -2, 4),
            spread=0.3,
            trend=-2,
        )
        for lengths, epsilon in (((200, 300), odd_value(test, 0.1, 0.9)), ((60, 120), 0))
        for alpha in (0, odd_value(test, 0.02, 0.9))
    ]
    AUDIT.choices(test, *runs)
    expect_mean_reward(*runs)
