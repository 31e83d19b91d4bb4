"""Each strategy has tests of its own, so one that is wrong or unfinished costs only those."""

from typing import Any

from grader.api import Test, check
from grader.audit.bandits import strategy_mistakes as known
from grader.audit.bandits.audit import audit_bandit
from grader.audit.bandits.problems import CLOSE_RACE, unusual
from grader.audit.bandits.results import expect_mean_reward
from grader.audit.bandits.runs import BanditRun, play_bandit
from grader.environments.bandit import Bandit
from reference import bandits

# Every call gets every flag. Those of other modes must have no effect.
DEFAULTS = {"epsilon": 0.3, "decay": 0.99, "epsilon_min": 0.1, "temperature": 3, "c": 4, "alpha": 0.7, "baseline": 1}
MODES = ("random", "decaying", "softmax", "ucb", "gradient")

CLOCKS: list[dict[str, Any]] = [{"first_step": 1}, {"first_step": 0}]
BASELINES: list[dict[str, Any]] = [
    {"baseline": name} for name in ("all_rewards", "earlier_rewards", "earlier_rewards_from_zero")
]


def learner_for(arms: int, flags: dict[str, Any]) -> bandits.BanditLearner:
    return {
        "random": bandits.UniformlyRandom(arms=arms),
        "decaying": bandits.DecayingEpsilonGreedy(
            arms=arms, epsilon=flags["epsilon"], decay=flags["decay"], floor=flags["epsilon_min"]
        ),
        "softmax": bandits.Softmax(arms=arms, temperature=flags["temperature"]),
        "ucb": bandits.UpperConfidenceBound(arms=arms, c=flags["c"]),
        "gradient": bandits.Gradient(
            arms=arms, step_size=flags["alpha"], baseline="all_rewards" if flags["baseline"] else "none"
        ),
    }[flags["mode"]]


def play(test: Test, mode: str, steps: int, arms: int, previous: BanditRun | None = None, **settings: Any) -> BanditRun:
    """`settings` holds both flags and the bandit's own settings."""
    flags = {"mode": mode} | {name: settings.pop(name, value) for name, value in DEFAULTS.items()}
    bandit = Bandit(arms=arms, steps=steps, seed=test.seed(64), **settings)
    return play_bandit(test, learner_for(arms, flags), bandit, flags, previous)


def audit_gradient(test: Test, baseline: int) -> None:
    # Rewards that stay well below the baseline make a replay magnify rounding, until float32 code looks wrong. So no
    # problem has a falling trend, and the one with negative rewards has a tiny step size.
    problems: list[tuple[int, int, float, dict[str, Any]]] = [
        (5000, 3, 0.003, {"spread": 0, "mean": -0.3, "lead": 0.8, "noise": 0.3}),  # a slow, steady climb
        (1500, 4, unusual(test, 0.15, 0.2), {"spread": 0, "noise": 0.5}),  # a random walk
        (400, 4, unusual(test, 0.06, 0.08), {"spread": 0, "noise": 0.05, "mean": 22}),  # all up to the baseline
        (400, 4, unusual(test, 0.45, 0.55), {"spread": 0, "noise": 0.02, "mean": 0.9}),  # the same, on a fine scale
    ]
    runs = [
        play(test, "gradient", steps, arms, alpha=alpha, baseline=baseline, **problem)
        for steps, arms, alpha, problem in problems
    ]
    audit_bandit(test, runs, known.GRADIENT_MISTAKES, readings=BASELINES if baseline else [{}])


@check
def random(test: Test) -> None:
    """Random: pulls all arms alike, in no order."""
    audit_bandit(test, [play(test, "random", 2000, 7), play(test, "random", 600, 3)], known.RANDOM_MISTAKES)


@check
def decaying(test: Test) -> None:
    """Decaying ε: explores ever less, down to epsilon_min."""
    schedule: dict[str, Any] = {
        "epsilon": unusual(test, 0.9, 0.98),
        "decay": 0.9987,
        "epsilon_min": unusual(test, 0.22, 0.27),
    }
    steep_race: dict[str, Any] = CLOSE_RACE | {"trend": -2}
    runs = [
        play(test, "decaying", 400, 6, epsilon=0, epsilon_min=0, **steep_race),
        play(test, "decaying", 3000, 5, spread=0.1, noise=0.1, lead=3, **schedule),
        play(test, "decaying", 500, 6, epsilon=0.8, decay=0.96, epsilon_min=0, **CLOSE_RACE),
        # Long stays at the start and at the floor, where a step says most about the rate.
        play(test, "decaying", 1800, 10, epsilon=0.79, decay=0.99999, lead=3),
        play(test, "decaying", 1800, 10, epsilon=1, decay=0.9, epsilon_min=0.78, lead=3),
    ]
    audit_bandit(test, runs, known.DECAY_MISTAKES)


@check
def softmax(test: Test) -> None:
    """Softmax: draws arms by their estimates and the temperature."""
    runs = [
        play(test, "softmax", 2500, 5, temperature=unusual(test, 0.3, 0.35), spread=0.15, lead=0.6, noise=0.3),
        play(test, "softmax", 1200, 3, temperature=unusual(test, 2.2, 2.8), spread=0.5, lead=4, mean=-7),
        play(test, "softmax", 1200, 8, temperature=unusual(test, 0.6, 0.8), spread=0.05, noise=0.1),  # all but equal
    ]
    audit_bandit(test, runs, known.SOFTMAX_MISTAKES)


@check
def softmax_when_cold(test: Test) -> None:
    """Softmax: works at a tiny temperature, where a plain exp(Q / temperature) overflows or vanishes."""
    runs = [
        play(test, "softmax", 600, 8, temperature=0.0003, **CLOSE_RACE),
        play(test, "softmax", 300, 4, temperature=0.002, mean=3, spread=0.3, trend=-2),
    ]
    audit_bandit(test, runs, known.SOFTMAX_MISTAKES)


@check
def ucb(test: Test) -> None:
    """UCB: tries every arm, then pulls the one with the highest bound."""
    first = play(test, "ucb", 400, 6, c=unusual(test, 0.6, 0.85), spread=0.2, noise=0.5, mean=1)
    second = play(test, "ucb", 300, 12, first, c=unusual(test, 2.4, 3), spread=0.5, mean=-9)
    third = play(test, "ucb", 200, 3, second, c=unusual(test, 1.5, 1.8), spread=0.3, mean=8)
    audit_bandit(test, [first, second, third], known.UCB_MISTAKES, readings=CLOCKS)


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
        "epsilon": unusual(test, 0.5, 0.9),
        "decay": unusual(test, 0.97, 0.99),
        "epsilon_min": unusual(test, 0.02, 0.2),
        "temperature": unusual(test, 0.4, 1.5),
        "c": unusual(test, 0.3, 3),
        "alpha": unusual(test, 0.03, 0.15),
        "mean": unusual(test, 0, 2),
    }
    for mode in MODES:
        run = play(test, mode, int(test.rng.integers(500, 700)), int(test.rng.integers(2, 16)), **settings)
        audit_bandit(test, [run], readings={"ucb": CLOCKS, "gradient": BASELINES}.get(mode, [{}]))
        expect_mean_reward(run)
