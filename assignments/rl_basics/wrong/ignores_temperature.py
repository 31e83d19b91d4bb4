"""Divides after exp, where the temperature cancels out."""

# fails: softmax
# diagnosis: ignores_temperature

import numpy as np


def softmax_probabilities(values, temperature):
    e = np.exp(values - values.max()) / temperature
    return e / e.sum()
