"""Every test calls one function only, so a function that is missing or never returns costs only its own tests."""

from collections.abc import Callable
from typing import Any

import formulas
import mistakes
import numpy as np
from hypothesis import strategies as st

from grader.api import (
    Call,
    Mistake,
    Test,
    Wrong,
    agrees_with,
    check,
    close,
    expect_law,
    expect_value,
    for_all,
    numbers,
    show,
)
from reference import averages, policies
from reference.arrays import Floats

# Round inputs make counter-examples that can be checked on paper, and that float32 holds well.
REWARDS = st.integers(-20, 20).map(lambda halves: halves / 2)
SHARES = st.sampled_from([0.25, 0.5, 0.1, 0.9, 0.7, 0.35, 0.03, 0.0, 1.0])
TEMPERATURES = st.sampled_from([1.0, 2.0, 0.5, 3.5, 0.2, 10.0])
VALUES = st.lists(REWARDS, min_size=1, max_size=6).map(np.array)
DISTINCT_VALUES = st.lists(REWARDS, min_size=2, max_size=6, unique=True).map(np.array)
TIED_VALUES = st.lists(REWARDS, min_size=1, max_size=4).flatmap(lambda x: st.permutations([*x, max(x)])).map(np.array)
EXTREME_TOLERANCE = 5e-3  # float32 keeps few digits of a small gap between large values


@st.composite
def extremes(draw: st.DrawFn) -> tuple[Floats, float]:
    """Values that are large against the temperature, yet close enough to each other for their gaps to matter."""
    level, temperature = draw(st.sampled_from([(1e3, 1.0), (-1e3, 1.0), (1.0, 1e-3), (1e4, 0.5), (-0.01, 1e-6)]))
    gaps = draw(st.lists(st.integers(-3, 3), min_size=1, max_size=5))
    return np.round(level + temperature * np.array(gaps), 9), temperature


def expect_a_way_to_break_ties(result: Any, values: Floats, epsilon: float) -> None:
    found, floor = numbers(result, values.shape, "The result"), epsilon / len(values)
    if not close(found.sum(), 1):
        raise Wrong(f"The probabilities should add up to 1, but they are {show(found)}.")
    if not close(found, np.where(values == values.max(), np.maximum(found, floor), floor)).all():
        raise Wrong(f"Each action should get {floor:.6g}, and only the best ones more, but they get {show(found)}.")


def unguessable(test: Test, low: float, high: float) -> float:
    """A value that nobody would hard-code."""
    return round(test.rng.uniform(low, high), 3)


def spread_out(test: Test, actions: int, level: float, gap: float) -> Floats:
    """Values in random order, with the best neither first nor last."""
    ranks = np.insert(test.rng.permutation(actions - 1) + 1, test.rng.integers(1, actions - 1), 0)
    return np.array([round(level - gap * rank, 6) for rank in ranks.tolist()], float)


def expect_sampler(
    test: Test,
    name: str,
    law: Callable[[Floats, float], Floats],
    known: mistakes.Mistakes,
    *settings: tuple[Floats, float, int],
) -> None:
    for values, parameter, samples in settings:
        call = Call(name, values, parameter, np.random.default_rng(test.seed()))
        laws: list[Mistake[Any]] = [Mistake(each.name, each.text, each.model(values, parameter)) for each in known]
        expect_law(test, call, law(values, parameter), laws, samples=samples)
        known = []  # each of them would have shown in the first setting


@check
def discounted_return(test: Test) -> None:
    """Discounts each reward by how late it comes."""
    arguments = [st.lists(REWARDS, max_size=8), SHARES]
    agrees_with(test, "discounted_return", arguments, formulas.discounted_return, mistakes.RETURN_MISTAKES, examples=30)
    expect_value(test, Call("discounted_return", [], 0.5), 0.0)
    expect_value(test, Call("discounted_return", [3.0, 5.0], 0.0), 3.0)
    expect_value(test, Call("discounted_return", [1.0, 0.0, -4.0, 6.0], 0.5), 0.75)
    expect_value(test, Call("discounted_return", [-1.0] * 200, 1.0), -200.0)


@check
def incremental_mean(test: Test) -> None:
    """Updates a mean by one more reward."""
    arguments = [REWARDS, REWARDS, st.integers(1, 12)]
    agrees_with(test, "incremental_mean", arguments, averages.incremental_mean, mistakes.MEAN_MISTAKES, examples=30)
    expect_value(test, Call("incremental_mean", 5.0, -2.0, 1), -2.0)
    expect_value(test, Call("incremental_mean", 0.0, 50.0, 1000), 0.05)


@check
def recency_weights(test: Test) -> None:
    """Weights the initial value and each reward as a constant step does."""
    arguments = [SHARES.filter(bool), st.integers(0, 12)]
    agrees_with(test, "recency_weights", arguments, averages.recency_weights, mistakes.WEIGHT_MISTAKES, examples=30)
    expect_value(test, Call("recency_weights", 0.5, 0), [1.0])
    expect_value(test, Call("recency_weights", 1.0, 2), [0.0, 0.0, 1.0])


@check
def epsilon_greedy(test: Test) -> None:
    """Gives the ε-greedy probabilities, with ties too."""
    name, reference = "epsilon_greedy_probabilities", formulas.epsilon_greedy_probabilities
    agrees_with(test, name, [DISTINCT_VALUES, SHARES], reference, mistakes.EPSILON_GREEDY_MISTAKES, examples=30)
    for_all(test, name, [TIED_VALUES, SHARES], expect_a_way_to_break_ties, examples=12)
    expect_value(test, Call(name, np.array([-300.0, -200.0]), 0.0), [0.0, 1.0])
    expect_value(test, Call(name, np.array([2.0]), 0.5), [1.0])


@check
def softmax(test: Test) -> None:
    """Gives the softmax probabilities at any temperature."""
    arguments = [VALUES, TEMPERATURES]
    agrees_with(test, "softmax_probabilities", arguments, policies.softmax, mistakes.SOFTMAX_MISTAKES, examples=30)


@check
def softmax_extremes(test: Test) -> None:
    """Softmax survives large values and small temperatures."""
    name, tolerance = "softmax_probabilities", EXTREME_TOLERANCE
    agrees_with(test, name, extremes(), policies.softmax, mistakes.OVERFLOW_MISTAKES, examples=20, tolerance=tolerance)
    for values, temperature in ([-2000.0, 0.0, 1999.0, 2000.0], 1.0), ([-0.01, -0.010001], 1e-6), ([1.0, 9.0], 1e-3):
        expected = policies.softmax(np.array(values), temperature)
        expect_value(test, Call(name, np.array(values), temperature), expected, tolerance=tolerance)


@check
def sample_epsilon_greedy(test: Test) -> None:
    """Draws ε-greedy actions."""
    expect_sampler(
        test,
        "sample_epsilon_greedy",
        formulas.epsilon_greedy_probabilities,
        mistakes.EPSILON_GREEDY_MISTAKES,
        (spread_out(test, 4, 2, 0.5), unguessable(test, 0.61, 0.65), 4000),
        (spread_out(test, 7, -3, 1), unguessable(test, 0.15, 0.25), 2000),
        (np.array([-300.0, -200.0]), 0.0, 300),
    )


@check
def sample_softmax(test: Test) -> None:
    """Draws softmax actions, from large values too."""
    expect_sampler(
        test,
        "sample_softmax",
        policies.softmax,
        mistakes.SOFTMAX_MISTAKES,
        (spread_out(test, 4, 1, 0.25), unguessable(test, 0.3, 0.4), 3000),
        (spread_out(test, 6, -1000, 0.5), unguessable(test, 0.8, 1.2), 1000),
        (spread_out(test, 3, 1, 0.001), 0.001, 1000),
    )


@check
def discounted_return_hidden(test: Test) -> None:
    """Discounts other rewards."""
    arguments = test.rng.normal(1, 2, test.rng.integers(20, 60)).round(2).tolist(), unguessable(test, 0.8, 0.98)
    expect_value(test, Call("discounted_return", *arguments), formulas.discounted_return(*arguments))


@check
def incremental_mean_hidden(test: Test) -> None:
    """Updates other means."""
    arguments = unguessable(test, -3, -1), unguessable(test, 20, 40), int(test.rng.integers(13, 40))
    expect_value(test, Call("incremental_mean", *arguments), averages.incremental_mean(*arguments))


@check
def recency_weights_hidden(test: Test) -> None:
    """Gives the weights for other step sizes."""
    arguments = unguessable(test, 0.05, 0.3), int(test.rng.integers(13, 40))
    expect_value(test, Call("recency_weights", *arguments), averages.recency_weights(*arguments))


@check
def epsilon_greedy_hidden(test: Test) -> None:
    """Gives the ε-greedy probabilities of other values."""
    arguments = spread_out(test, 12, unguessable(test, -5, 5), 0.3), unguessable(test, 0.1, 0.4)
    call = Call("epsilon_greedy_probabilities", *arguments)
    expect_value(test, call, formulas.epsilon_greedy_probabilities(*arguments))


@check
def softmax_hidden(test: Test) -> None:
    """Gives the softmax probabilities of other values."""
    arguments = test.rng.normal(0, 2, 12).round(2), unguessable(test, 1.5, 3)
    expect_value(test, Call("softmax_probabilities", *arguments), policies.softmax(*arguments))


@check
def sample_epsilon_greedy_hidden(test: Test) -> None:
    """Draws ε-greedy actions from other values."""
    setting = spread_out(test, 3, unguessable(test, -5, 5), 0.3), unguessable(test, 0.7, 0.8), 1500
    expect_sampler(test, "sample_epsilon_greedy", formulas.epsilon_greedy_probabilities, [], setting)


@check
def sample_softmax_hidden(test: Test) -> None:
    """Draws softmax actions from other values."""
    setting = spread_out(test, 5, unguessable(test, -5, 5), 2), unguessable(test, 2.5, 4), 1500
    expect_sampler(test, "sample_softmax", policies.softmax, [], setting)
