"""Gives every tied action the whole greedy share."""

# fails: epsilon_greedy


def epsilon_greedy_probabilities(values, epsilon):
    return epsilon / len(values) + (1 - epsilon) * (values == values.max())
