"""Shares epsilon among the actions that are not greedy."""

# fails: epsilon_greedy
# diagnosis: explores_only_other_actions

import numpy as np


def epsilon_greedy_probabilities(values, epsilon):
    p = np.full(len(values), epsilon / max(len(values) - 1, 1))
    p[values.argmax()] = 1 - epsilon
    return p
