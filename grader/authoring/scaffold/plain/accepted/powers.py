def discounted_return(rewards, gamma):
    return sum(gamma**step * reward for step, reward in enumerate(rewards))
