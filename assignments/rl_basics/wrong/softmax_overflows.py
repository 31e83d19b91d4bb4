"""The formula as it stands in the book."""

# fails: softmax_extremes
# diagnosis: softmax_overflows

import numpy as np


def softmax_probabilities(values, temperature):
    e = np.exp(values / temperature)
    return e / e.sum()
