"""Each strategy has tests of its own, so one that is wrong or unfinished costs only those."""

from dataclasses import replace
from typing import Any

from _bandits.driver import BanditRun, play_bandit
from _bandits.problem import CLOSE_RACE, Bandit
from _bandits.results import expect_mean_reward, expect_reusable_args
from grader.api import EpisodicAudit, EpisodicRun, Fixed, Softmax, Test, check, learning_with, named, odd_value
from reference.bandits import BanditLearner, Gradient, UpperConfidenceBound
from reference.behaviour import DecayingEpsilonGreedy
from reference.mistakes import bandit_strategies as known
from reference.mistakes.averaging import average_mistakes, step_size_mistakes
from reference.mistakes.choosing import draw_mistakes, greedy_mistakes, softmax_mistakes
from reference.mistakes.words import ARM_CHOICES

# Every call gets every flag. Those of other modes must have no effect.
DEFAULTS = {"epsilon": 0.3, "decay": 0.99, "epsilon_min": 0.1, "temperature": 3, "c": 4, "alpha": 0.7, "baseline": 1}


def learner(run: EpisodicRun) -> BanditLearner:
    flags, arms = run.flags, run.action_count
    match flags["mode"]:
        case "random":
            return BanditLearner(arms, Fixed([1 / arms] * arms))
        case "decaying":
            return BanditLearner(arms, DecayingEpsilonGreedy(flags["epsilon"], flags["decay"], flags["epsilon_min"]))
        case "softmax":
            return BanditLearner(arms, Softmax(flags["temperature"]))
        case "ucb":
            return UpperConfidenceBound(arms, flags["c"])
    return Gradient(arms, flags["alpha"], "all_rewards" if flags["baseline"] else "none")


AVERAGING = named(
    average_mistakes(ARM_CHOICES),
    "counts_start_at_one",
    "count_raised_late",
    "one_count_for_all_arms",
    "keeps_last_reward",
    "never_averages",
    "sums_rewards",
)
# The gradient mode's step size, used in the other modes too.
AVERAGING += [replace(named(AVERAGING, "never_averages")[0], model=learning_with(step_size=DEFAULTS["alpha"]))]
SEARCH = named(greedy_mistakes(ARM_CHOICES), "best_search_from_constant")
GRADIENT_MISTAKES = [
    *draw_mistakes(ARM_CHOICES),
    *known.gradient_mistakes(),
    *named(step_size_mistakes(ARM_CHOICES), "alpha_hard_coded"),
]
BASELINES = [{"baseline": name} for name in ("all_rewards", "earlier_rewards", "earlier_rewards_from_zero")]

AUDITS = {
    "random": EpisodicAudit(learner, choice_mistakes=known.random_mistakes()),
    "decaying": EpisodicAudit(learner, choice_mistakes=[*AVERAGING, *SEARCH, *known.decay_mistakes()]),
    "softmax": EpisodicAudit(learner, choice_mistakes=[*AVERAGING, *softmax_mistakes(ARM_CHOICES)]),
    "ucb": EpisodicAudit(
        learner,
        choice_mistakes=[*AVERAGING, *SEARCH, *known.ucb_mistakes()],
        readings=[{"first_step": 1}, {"first_step": 0}],
    ),
    "gradient": EpisodicAudit(learner, choice_mistakes=GRADIENT_MISTAKES, readings=BASELINES),
}
MODES = tuple(AUDITS)


def play(test: Test, mode: str, steps: int, arms: int, **settings: Any) -> BanditRun:
    """`settings` holds both flags and the bandit's own settings."""
    flags = {"mode": mode} | {name: settings.pop(name, value) for name, value in DEFAULTS.items()}
    run = play_bandit(test, Bandit(arms=arms, steps=steps, **settings), flags)
    # A long replay of gradient steps can magnify rounding until float32 code looks wrong, so it gets no longer look.
    return replace(run, again=None) if mode == "gradient" else run


def audit_gradient(test: Test, baseline: int) -> None:
    # Rewards that stay well below the baseline make a replay magnify rounding, until float32 code looks wrong. So no
    # problem has a falling trend, and the one with negative rewards has a tiny step size.
    problems: list[tuple[int, int, float, dict[str, Any]]] = [
        (5000, 3, 0.003, {"spread": 0, "mean": -0.3, "lead": 0.8, "noise": 0.3}),  # a slow, steady climb
        (1500, 4, odd_value(test, 0.15, 0.2), {"spread": 0, "noise": 0.5}),  # a random walk
        (400, 4, odd_value(test, 0.06, 0.08), {"spread": 0, "noise": 0.05, "mean": 22}),  # all up to the baseline
        (400, 4, odd_value(test, 0.45, 0.55), {"spread": 0, "noise": 0.02, "mean": 0.9}),  # the same, on a fine scale
    ]
    runs = [
        play(test, "gradient", steps, arms, alpha=alpha, baseline=baseline, **problem)
        for steps, arms, alpha, problem in problems
    ]
    replace(AUDITS["gradient"], readings=BASELINES if baseline else [{}]).choices(test, *runs)


@check
def random(test: Test) -> None:
    """Random: pulls all arms alike, in no order."""
    AUDITS["random"].choices(test, play(test, "random", 1500, 7), play(test, "random", 400, 3))


@check
def decaying(test: Test) -> None:
    """Decaying ε: explores ever less, down to epsilon_min."""
    schedule: dict[str, Any] = {
        "epsilon": odd_value(test, 0.9, 0.98),
        "decay": 0.9987,
        "epsilon_min": odd_value(test, 0.22, 0.27),
    }
    steep_race: dict[str, Any] = CLOSE_RACE | {"trend": -2}
    runs = [
        play(test, "decaying", 400, 6, epsilon=0, epsilon_min=0, **steep_race),
        play(test, "decaying", 2000, 5, spread=0.1, noise=0.1, lead=3, **schedule),
        play(test, "decaying", 500, 6, epsilon=0.8, decay=0.96, epsilon_min=0, **CLOSE_RACE),
        # Long stays at the start and at the floor, where a step says most about the rate.
        play(test, "decaying", 1500, 16, epsilon=0.94, decay=0.999999, lead=3),
        play(test, "decaying", 700, 10, epsilon=1, decay=0.9, epsilon_min=0.78, lead=3),
    ]
    AUDITS["decaying"].choices(test, *runs)
    expect_reusable_args(test, AUDITS["decaying"], runs[1:2])


@check
def softmax(test: Test) -> None:
    """Softmax: draws arms by their estimates and the temperature."""
    runs = [
        play(test, "softmax", 1600, 5, temperature=odd_value(test, 0.3, 0.35), spread=0.15, lead=0.6, noise=0.3),
        play(test, "softmax", 700, 3, temperature=odd_value(test, 2.2, 2.8), spread=0.5, lead=4, mean=-7),
        play(test, "softmax", 700, 8, temperature=odd_value(test, 0.6, 0.8), spread=0.05, noise=0.1),  # all but equal
    ]
    AUDITS["softmax"].choices(test, *runs)


@check
def softmax_when_cold(test: Test) -> None:
    """Softmax: works at a tiny temperature, where a plain exp(Q / temperature) overflows or vanishes."""
    runs = [
        play(test, "softmax", 600, 8, temperature=0.0003, **CLOSE_RACE),
        play(test, "softmax", 300, 4, temperature=0.002, mean=3, spread=0.3, trend=-2),
    ]
    AUDITS["softmax"].choices(test, *runs)


@check
def ucb(test: Test) -> None:
    """UCB: tries every arm, then pulls the one with the highest bound."""
    first = play(test, "ucb", 400, 6, c=odd_value(test, 0.6, 0.85), spread=0.2, noise=0.5, mean=1)
    second = play(test, "ucb", 300, 12, c=odd_value(test, 2.4, 3), spread=0.5, mean=-9)
    third = play(test, "ucb", 200, 3, c=odd_value(test, 1.5, 1.8), spread=0.3, mean=8)
    AUDITS["ucb"].choices(test, first, second, third)


@check
def gradient_with_baseline(test: Test) -> None:
    """Gradient: moves every preference, against the mean reward so far."""
    audit_gradient(test, baseline=1)


@check
def gradient_without_baseline(test: Test) -> None:
    """Gradient: moves every preference, against 0."""
    audit_gradient(test, baseline=0)


@check
def returned_value(test: Test) -> None:
    """Plays episode_length steps and returns their mean reward, in every mode."""
    sizes = [(5, 9), (37, 4)]  # fewer steps than arms, too
    expect_mean_reward(*(play(test, mode, steps, arms, mean=2) for mode in MODES for steps, arms in sizes))


@check
def other_settings(test: Test) -> None:
    """Works in every mode with settings that the public tests do not use."""
    settings: dict[str, Any] = {
        "epsilon": odd_value(test, 0.5, 0.9),
        "decay": odd_value(test, 0.97, 0.99),
        "epsilon_min": odd_value(test, 0.02, 0.2),
        "temperature": odd_value(test, 0.4, 1.5),
        "c": odd_value(test, 0.3, 3),
        "alpha": odd_value(test, 0.03, 0.15),
        "mean": odd_value(test, 0, 2),
    }
    for mode in MODES:
        run = play(test, mode, int(test.rng.integers(300, 500)), int(test.rng.integers(2, 16)), **settings)
        replace(AUDITS[mode], choice_mistakes=()).choices(test, run)
        expect_mean_reward(run)
        expect_reusable_args(test, AUDITS[mode], [run])
