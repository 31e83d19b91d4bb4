"""From action values to action probabilities. Arrays are (..., actions); leading axes are runs, steps or states."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Bools, Floats, Ints


class Policy(NamedTuple):
    """Action probabilities. Only the total of the `greedy` actions is binding, since ties may be broken in any way."""

    probabilities: Floats
    greedy: Bools


def best_actions(values: Floats, tolerance: float | Floats = 0.0) -> Bools:
    """Marks the actions whose value is within `tolerance` of the highest."""
    best: Bools = values >= values.max(axis=-1, keepdims=True) - tolerance
    return best


def epsilon_greedy(values: Floats, epsilon: float | Floats, tolerance: float = 0.0) -> Policy:
    """π(a) = ε/K for every action, and the best ones share the other 1 − ε. `epsilon` broadcasts against `values`."""
    best = best_actions(values, tolerance)
    probabilities = best * ((1 - epsilon) / best.sum(axis=-1, keepdims=True)) + epsilon / values.shape[-1]
    # At ε = 1 no step is greedy, so there is no tie to break.
    return Policy(probabilities, best & (epsilon < 1))


def softmax(values: Floats, temperature: float = 1.0) -> Floats:
    """π(a) = exp(Q(a)/τ) / Σ exp(Q(b)/τ). Taking the highest value off first changes nothing, but cannot overflow."""
    weights = np.exp((values - values.max(axis=-1, keepdims=True)) / temperature)
    probabilities: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


def sample(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """Draws one action from each row."""
    draws = rng.random((*probabilities.shape[:-1], 1))
    actions: Ints = (draws >= probabilities.cumsum(axis=-1)[..., :-1]).sum(axis=-1)
    return actions


def sample_epsilon_greedy(values: Floats, epsilon: float | Floats, rng: np.random.Generator) -> Ints:
    """Draws from `epsilon_greedy` for each row of (rows, actions), several times faster than through probabilities."""
    rows, count = values.shape
    best = best_actions(values).view(np.uint8)
    # On many short rows, arithmetic in the smallest integers beats argmax.
    numbers = np.arange(count, dtype=np.min_scalar_type(count))
    actions: Ints = (best * numbers).max(axis=1).astype(np.int64)
    if np.count_nonzero(best) > rows:
        tied = np.flatnonzero(best.sum(axis=1, dtype=numbers.dtype) > 1)
        actions[tied] = (best[tied] + rng.random((len(tied), count))).argmax(axis=1)
    exploring = np.flatnonzero(rng.random(rows) < epsilon)
    actions[exploring] = rng.random(len(exploring)) * count
    return actions
