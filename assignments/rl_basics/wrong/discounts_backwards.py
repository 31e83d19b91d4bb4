"""Runs the recursion from the first reward."""

# fails: discounted_return
# diagnosis: discounts_backwards


def discounted_return(rewards, gamma):
    g = 0
    for r in rewards:
        g = r + gamma * g
    return g
