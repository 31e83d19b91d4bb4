"""Always discounts by 0.9."""

# fails: discounted_return
# diagnosis: gamma_hard_coded


def discounted_return(rewards, gamma):
    return sum(0.9**k * r for k, r in enumerate(rewards))
