"""Avoids overflow by clipping, which makes large values equal."""

# fails: softmax_extremes

import numpy as np


def softmax_probabilities(values, temperature):
    e = np.exp(np.clip(values / temperature, -500, 500))
    return e / e.sum()
