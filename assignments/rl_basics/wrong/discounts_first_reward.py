"""Counts the powers from 1."""

# fails: discounted_return
# diagnosis: discounts_first_reward


def discounted_return(rewards, gamma):
    return sum(gamma**k * r for k, r in enumerate(rewards, 1))
