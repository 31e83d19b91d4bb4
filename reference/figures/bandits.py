"""Chapter 2: the ten-armed testbed. Each figure has a function that computes it, and one that draws it."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.random import Generator

from reference.bandits import BanditLearner, Baseline, Gradient, UpperConfidenceBound
from reference.behaviour import EpsilonGreedy
from reference.testbed import Performance, run_testbed

ARMS, RUNS, STEPS = 10, 2000, 1000

Curves = dict[str, Performance]


def _epsilon_greedy(runs: int, epsilon: float, step_size: float = 0.0, initial: float = 0.0) -> BanditLearner:
    return BanditLearner(ARMS, EpsilonGreedy(epsilon), step_size, initial, states=runs)


# For each method, its learner for a number of runs and a setting, and the powers of two that the book tries.
_STUDY: dict[str, tuple[Callable[[int, float], BanditLearner], range]] = {
    "ε-greedy (ε)": (_epsilon_greedy, range(-7, -1)),
    "gradient (α)": (lambda runs, alpha: Gradient(ARMS, alpha, states=runs), range(-5, 3)),
    "UCB (c)": (lambda runs, c: UpperConfidenceBound(ARMS, c, states=runs), range(-4, 3)),
    "optimistic greedy, α = 0.1 (Q₁)": (lambda runs, initial: _epsilon_greedy(runs, 0, 0.1, initial), range(-2, 3)),
}


def epsilon_curves(rng: Generator, runs: int = RUNS) -> Curves:
    return _compare({f"ε = {epsilon}": _epsilon_greedy(runs, epsilon) for epsilon in (0.1, 0.01, 0)}, rng)


def optimism_curves(rng: Generator, runs: int = RUNS) -> Curves:
    learners = {
        "optimistic greedy: Q₁ = 5, ε = 0": _epsilon_greedy(runs, 0, step_size=0.1, initial=5),
        "realistic ε-greedy: Q₁ = 0, ε = 0.1": _epsilon_greedy(runs, 0.1, step_size=0.1),
    }
    return _compare(learners, rng)


def ucb_curves(rng: Generator, runs: int = RUNS) -> Curves:
    learners = {
        "UCB, c = 2": UpperConfidenceBound(ARMS, c=2, states=runs),
        "ε-greedy, ε = 0.1": _epsilon_greedy(runs, 0.1),
    }
    return _compare(learners, rng)


def baseline_curves(rng: Generator, runs: int = RUNS) -> Curves:
    baselines: dict[str, Baseline] = {"with": "all_rewards", "without": "none"}
    learners = {
        f"α = {alpha}, {word} baseline": Gradient(ARMS, alpha, baseline, states=runs)
        for word, baseline in baselines.items()
        for alpha in (0.1, 0.4)
    }
    return _compare(learners, rng, mean=4)


def parameter_study(rng: Generator, runs: int = RUNS) -> dict[str, dict[float, float]]:
    """Each method's mean reward at each setting. All get the same bandits, so that luck does not bend the curves."""
    seed = rng.integers(2**32)

    def score(learner: BanditLearner) -> float:
        return float(run_testbed(learner, np.random.default_rng(seed), STEPS).reward.mean())

    return {
        label: {2.0**power: score(learner(runs, 2.0**power)) for power in powers}
        for label, (learner, powers) in _STUDY.items()
    }


def _compare(learners: Mapping[str, BanditLearner], rng: Generator, mean: float = 0.0) -> Curves:
    seed = rng.integers(2**32)  # the same bandits for every learner
    return {label: run_testbed(each, np.random.default_rng(seed), STEPS, mean) for label, each in learners.items()}


def _plot(axes: Axes, curves: Curves, *, optimal: bool) -> None:
    for label, curve in curves.items():
        axes.plot(np.arange(1, STEPS + 1), curve.optimal if optimal else curve.reward, label=label, linewidth=0.9)
    axes.set(xlabel="Steps", ylabel="Optimal action" if optimal else "Average reward")
    if optimal:
        axes.set_ylim(0, 1)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")


def _draw_epsilons(canvas: Figure, rng: Generator) -> None:
    """ε-greedy learners with sample averages."""
    canvas.set_size_inches(8, 8)
    curves = epsilon_curves(rng)
    _plot(canvas.add_subplot(2, 1, 1), curves, optimal=False)
    _plot(canvas.add_subplot(2, 1, 2), curves, optimal=True)


def _draw_optimism(canvas: Figure, rng: Generator) -> None:
    """Optimistic initial values, with α = 0.1."""
    _plot(canvas.add_subplot(), optimism_curves(rng), optimal=True)


def _draw_ucb(canvas: Figure, rng: Generator) -> None:
    """Upper confidence bounds."""
    _plot(canvas.add_subplot(), ucb_curves(rng), optimal=False)


def _draw_baselines(canvas: Figure, rng: Generator) -> None:
    """Gradient learners, with true values around 4."""
    _plot(canvas.add_subplot(), baseline_curves(rng), optimal=True)


def _draw_study(canvas: Figure, rng: Generator) -> None:
    """A parameter study."""
    axes = canvas.add_subplot()
    for label, scores in parameter_study(rng).items():
        axes.plot(list(scores), list(scores.values()), label=label, marker=".")
    axes.set_xscale("log", base=2)
    powers = range(-7, 3)
    axes.set_xticks(
        [2.0**power for power in powers], [f"1/{2**-power}" if power < 0 else f"{2**power}" for power in powers]
    )
    axes.set(xlabel="ε, α, c or Q₁", ylabel=f"Average reward over the first {STEPS:,} steps")
    axes.legend(loc="lower center")


FIGURES = {"2.2": _draw_epsilons, "2.3": _draw_optimism, "2.4": _draw_ucb, "2.5": _draw_baselines, "2.6": _draw_study}
