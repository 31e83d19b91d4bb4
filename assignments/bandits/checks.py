"""Each of the first five tests is set up so that one skill decides it. The last two mix them all."""

from collections.abc import Callable
from typing import Any

from grader.api import Test, Wrong, check
from grader.audit.bandits.audit import audit_bandit
from grader.audit.bandits.mistakes import EPSILON_GREEDY_MISTAKES, EXPLORATION_MISTAKES
from grader.audit.bandits.problems import CLEAR_LEAD, CLOSE_RACE, unusual
from grader.audit.bandits.results import expect_mean_reward
from grader.audit.bandits.runs import BanditRun, play_bandit
from grader.environments.bandit import Bandit
from reference.bandits import EpsilonGreedy


def play(
    test: Test,
    steps: int,
    *,
    arms: int = 10,
    alpha: float = 0,
    epsilon: float = 0,
    initial: float = 0,
    previous: BanditRun | None = None,
    warm_up: int = 0,
    **problem: Any,
) -> BanditRun:
    learner = EpsilonGreedy(arms=arms, step_size=alpha, epsilon=epsilon, initial=initial)
    bandit = Bandit(arms=arms, steps=steps, seed=test.seed(64), **problem)
    return play_bandit(
        test, learner, bandit, {"alpha": alpha, "epsilon": epsilon, "initial": float(initial)}, previous, warm_up
    )


def audit(test: Test, *runs: BanditRun, diagnose: bool = True) -> None:
    def confirm(mistake: str, failed: BanditRun) -> list[BanditRun]:
        settings = {name: failed.flags[name] for name in ("alpha", "epsilon", "initial")}
        if any(mistake == each.name for each in EXPLORATION_MISTAKES):
            alpha = settings["alpha"]
            return [play(test, 1500, arms=4, alpha=alpha, epsilon=epsilon, **CLEAR_LEAD) for epsilon in (0.35, 0.66)]
        race = CLOSE_RACE | {"mean": settings["initial"] - 0.2}
        return [play(test, 400, arms=failed.learner.arms, previous=runs[-1], **settings, **race)]

    audit_bandit(test, runs, EPSILON_GREEDY_MISTAKES if diagnose else (), confirm)


def audit_with_either_update_rule(test: Test, play_with_alpha: Callable[[float], list[BanditRun]]) -> None:
    """A broken update rule loses its own test, and should not lose this one too."""
    try:
        audit(test, *play_with_alpha(0))
    except Wrong as first:
        try:
            audit(test, *play_with_alpha(0.25), diagnose=False)
        except Wrong:
            raise first from None


@check
def averaging(test: Test) -> None:
    """Averages each arm's rewards when alpha is 0."""
    audit(test, play(test, 500, **CLOSE_RACE))


@check
def constant_step(test: Test) -> None:
    """Moves estimates by the step size alpha."""
    audit(test, play(test, 400, alpha=unusual(test, 0.33, 0.44), **CLOSE_RACE))


@check
def initial_values(test: Test) -> None:
    """Starts every call from the initial value."""

    def play_with_alpha(alpha: float) -> list[BanditRun]:
        runs: list[BanditRun] = []
        for initial in (3, -2.5, 0.6, 1.5):
            previous = runs[-1] if runs else None
            runs.append(
                play(
                    test, 50, alpha=alpha, initial=initial, previous=previous, mean=initial - 0.5, spread=0.5, trend=-1
                )
            )
        return runs

    audit_with_either_update_rule(test, play_with_alpha)


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all arms alike."""

    def play_with_alpha(alpha: float) -> list[BanditRun]:
        # A step says most about the rate near ε = 0.8, and about the best arm's share when there are few arms.
        many = play(test, 2700, arms=11, epsilon=unusual(test, 0.78, 0.82), alpha=alpha, **CLEAR_LEAD)
        few = play(test, 1100, arms=3, epsilon=unusual(test, 0.56, 0.64), alpha=alpha, **CLEAR_LEAD)
        return [many, few]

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
        play(test, 1200, arms=4, epsilon=0.4, initial=0.5, **CLOSE_RACE),
        play(test, 1200, arms=5, alpha=0.07, epsilon=0.35, initial=-0.5, **CLOSE_RACE),
        play(test, 1100, arms=13, alpha=0.6, epsilon=0.04, initial=2, mean=1),
        play(test, 120, arms=2, alpha=1, initial=-3, mean=-6, trend=-8),
        play(test, 120, arms=24, initial=12, mean=10, trend=-3),
        play(test, 120, arms=6, alpha=0.15, initial=1.5),
        play(test, 120, arms=3, initial=-1, mean=-12, spread=0.2, trend=-4),
    ]
    audit(test, *runs)
    expect_mean_reward(*runs)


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
            initial=unusual(test, -2, 4),
            spread=0.3,
            trend=-2,
        )
        for lengths, epsilon in (((500, 700), unusual(test, 0.1, 0.9)), ((60, 120), 0))
        for alpha in (0, unusual(test, 0.02, 0.9))
    ]
    audit(test, *runs)
    expect_mean_reward(*runs)
