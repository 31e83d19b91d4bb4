"""The first three tests judge the returned estimates, whatever arms were pulled. The next two judge the choices."""

from dataclasses import replace
from typing import Any

import numpy as np

from _bandits.confirming import EXPLORATION_MISTAKES, confirm_choices
from _bandits.driver import BanditRun, play_bandit
from _bandits.problem import CLEAR_LEAD, CLOSE_RACE, Bandit
from _bandits.results import expect_reusable_args
from grader.api import (
    EpisodicAudit,
    EpisodicRun,
    EpsilonGreedy,
    Test,
    check,
    expect_episodes,
    learning_with,
    named,
    odd_value,
    renamed,
    seeing,
)
from reference.bandits import BanditLearner
from reference.mistakes import averaging as updates
from reference.mistakes.choosing import greedy_mistakes
from reference.mistakes.returns import NEXT_STATES
from reference.mistakes.words import ARM_CHOICES, ARM_ESTIMATES


def _one_row_for_all(values: np.ndarray) -> np.ndarray:
    return np.lib.stride_tricks.as_strided(values[0].copy(), values.shape, (0, values.itemsize))


ESTIMATE_MISTAKES = [
    *renamed(updates.average_mistakes(ARM_ESTIMATES), one_count_for_all_arms="arms_share_counts"),
    *updates.step_size_mistakes(ARM_ESTIMATES),
    *named(updates.start_mistakes(ARM_ESTIMATES), "ignores_initial"),
    *updates.greedy_update_mistakes(ARM_ESTIMATES),
    *ARM_ESTIMATES.fit(
        "updates_the_next_state",
        "rewards that go to the state after the step. Read env.state before env.step, which changes it.",
        NEXT_STATES,
    ),
    *ARM_ESTIMATES.fit(
        "reads_the_state_once",
        "rewards that all go to the first state. Read env.state on every step.",
        seeing(lambda trace: replace(trace, states=trace.states[:1] * len(trace))),
    ),
    *ARM_ESTIMATES.fit(
        "states_share_one_row",
        "one row that all states share, as [[q] * arms] * states makes.",
        learning_with(values=_one_row_for_all),
        learning_with(values=_one_row_for_all) + updates.counting_by(lambda entry: entry[-1]),
    ),
    *ARM_ESTIMATES.fit(
        "states_share_counts",
        "one count for an arm in all states. Each state counts its own pulls.",
        updates.counting_by(lambda entry: entry[-1]),
    ),
]


def learner(run: EpisodicRun) -> BanditLearner:
    flags = run.flags
    behaviour = EpsilonGreedy(flags["epsilon"])
    return BanditLearner(flags["bandits"], behaviour, flags["alpha"], flags["initial"], flags["states"])


CHOICE_MISTAKES = [*greedy_mistakes(ARM_CHOICES), *EXPLORATION_MISTAKES]
AUDIT = EpisodicAudit(learner, ESTIMATE_MISTAKES, CHOICE_MISTAKES, confirm_choices=confirm_choices)


def play(
    test: Test,
    steps: int,
    states: int,
    arms: int,
    *,
    alpha: float = 0,
    epsilon: float = 0,
    initial: float = 0,
    **problem: Any,
) -> BanditRun:
    flags = {"states": states, "alpha": alpha, "epsilon": epsilon, "initial": initial}
    return play_bandit(test, Bandit(states=states, arms=arms, steps=steps, **problem), flags)


def expect_updates(test: Test, alpha: float) -> None:
    runs = [
        play(test, 60, 3, 4, alpha=alpha, epsilon=0.6),
        play(test, 300, 7, 2, alpha=alpha / 4, epsilon=0.4),
        play(test, 20, 2, 2, alpha=alpha / 500, epsilon=0.5, mean=30),  # however small, it is still a constant step
    ]
    expect_episodes(*runs)
    AUDIT.values(test, *runs)


@check
def averaging(test: Test) -> None:
    """Averages the rewards of each state and arm when alpha is 0."""
    expect_updates(test, 0)


@check
def constant_step(test: Test) -> None:
    """Moves the estimate of each state and arm by the step size alpha."""
    expect_updates(test, odd_value(test, 0.33, 0.44))


@check
def initial_values(test: Test) -> None:
    """Starts every call from the initial value, which an untried arm keeps."""
    runs = [
        play(test, steps, 3, 4, alpha=alpha, epsilon=0.5, initial=sign * odd_value(test, 1, 3))
        for alpha in (0, 0.27)
        for steps, sign in ((8, 1), (40, -1))
    ]
    expect_episodes(*runs)
    AUDIT.values(test, *runs)


@check
def greedy_choice(test: Test) -> None:
    """Pulls the best arm of the current state."""
    runs = [
        play(test, 300, 4, 5, mean=-1),
        play(test, 300, 3, 4, **CLOSE_RACE),
        # While all rewards are negative, code that sticks to arm 0 looks as if it sought the worst arm.
        play(test, 300, 5, 3, alpha=0.3, mean=3, trend=-12),
    ]
    AUDIT.choices(test, *runs)


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all arms alike."""
    runs = [
        play(test, 1700, 2, 16, epsilon=odd_value(test, 0.93, 0.95), **CLEAR_LEAD),
        play(test, 900, 5, 3, alpha=0.3, epsilon=odd_value(test, 0.56, 0.64), **CLEAR_LEAD),
    ]
    AUDIT.choices(test, *runs)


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
            initial=odd_value(test, -2, 4),
        )
        for lengths, epsilon in (((500, 700), odd_value(test, 0.1, 0.9)), ((60, 120), 0))
        for alpha in (0, odd_value(test, 0.02, 0.9))
    ]
    AUDIT.everything(test, *runs)
    expect_reusable_args(test, AUDIT, runs[:2])
