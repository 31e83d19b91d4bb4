"""Lets the weights decay from the oldest reward on."""

# fails: recency_weights
# diagnosis: newest_reward_first


def recency_weights(step_size, count):
    return [(1 - step_size) ** count] + [step_size * (1 - step_size) ** i for i in range(count)]
