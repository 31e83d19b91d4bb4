"""Explores each action equally often, but in a fixed order."""

# fails: sample_epsilon_greedy

turn = 0


def sample_epsilon_greedy(values, epsilon, rng):
    global turn
    if rng.random() >= epsilon:
        return values.argmax()
    turn += 1
    return turn % len(values)
