"""From action values to action probabilities. Arrays are (..., actions); leading axes are runs, steps or states."""

import functools
from typing import NamedTuple

import numpy as np

from reference.arrays import Bools, Floats, Ints


class Policy(NamedTuple):
    """Action probabilities. Only the total of the `greedy` actions is binding, since ties may be broken in any way."""

    probabilities: Floats
    greedy: Bools


def best_actions(values: Floats, tolerance: float = 0.0) -> Bools:
    """Marks the actions whose value is within `tolerance` of the highest."""
    best: Bools = values >= values.max(axis=-1, keepdims=True) - tolerance
    return best


def epsilon_greedy(values: Floats, epsilon: float | Floats, tolerance: float = 0.0) -> Policy:
    """π(a) = ε/K for every action, and the best ones share the other 1 − ε. `epsilon` broadcasts against `values`."""
    best = best_actions(values, tolerance)
    probabilities = best.astype(np.float64)
    probabilities *= np.divide(1 - epsilon, _count(best)[..., None], dtype=np.float64)
    probabilities += epsilon / values.shape[-1]
    # At ε = 1 no step is greedy, so there is no tie to break.
    return Policy(probabilities, best & (epsilon < 1))


def softmax(values: Floats, temperature: float = 1.0) -> Floats:
    """π(a) = exp(Q(a)/τ) / Σ exp(Q(b)/τ). Taking the highest value off first changes nothing, but cannot overflow."""
    weights = np.exp((values - values.max(axis=-1, keepdims=True)) / temperature)
    probabilities: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


def sample(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """Draws one action from each row."""
    draws, actions = rng.random(probabilities.shape[:-1]), probabilities.shape[-1]
    # With actions as the first axis, since numpy is slow along a short last one. The product is a faster cumsum.
    running = _running_sums(actions) @ probabilities.reshape(-1, actions).T
    return _count((running <= draws.ravel()).T).astype(np.int64).reshape(draws.shape)


@functools.cache
def _running_sums(actions: int) -> Floats:
    """Leaves out the last sum, which rounding might put below a draw."""
    return np.tri(actions - 1, actions)


def _count(marks: Bools) -> Ints:
    """The marks in each row. Adding them up as bytes, where they fit, is several times faster."""
    counts: Ints = marks.view(np.uint8).sum(axis=-1, dtype=np.min_scalar_type(marks.shape[-1]))
    return counts
