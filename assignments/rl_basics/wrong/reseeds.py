"""Makes a generator with the same seed on every call."""

# fails: sample_epsilon_greedy
# diagnosis: reseeds

import numpy as np


def sample_epsilon_greedy(values, epsilon, rng):
    rng = np.random.default_rng(42)
    return rng.integers(len(values)) if rng.random() < epsilon else values.argmax()
