"""Takes the temperature for its inverse."""

# fails: sample_softmax
# diagnosis: multiplies_by_temperature

import numpy as np


def sample_softmax(values, temperature, rng):
    return np.argmax(values * temperature + rng.gumbel(size=len(values)))
