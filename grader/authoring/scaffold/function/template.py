def sarsa(env, episodes, alpha, gamma):
    raise NotImplementedError  # TODO
