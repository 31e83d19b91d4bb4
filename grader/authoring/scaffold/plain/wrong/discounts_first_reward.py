# fails: worked_example, any_rewards, long_episode


def discounted_return(rewards, gamma):
    return sum(gamma**step * reward for step, reward in enumerate(rewards, start=1))
