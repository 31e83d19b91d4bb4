"""Takes the upper bound for inclusive."""

# fails: sample_epsilon_greedy
# diagnosis: never_explores_last_action


def sample_epsilon_greedy(values, epsilon, rng):
    return rng.integers(0, len(values) - 1) if rng.random() < epsilon else values.argmax()
