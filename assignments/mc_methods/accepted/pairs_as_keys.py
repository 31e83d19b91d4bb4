"""Q is keyed by (state, action). ε depends on the state's visits, and on a parameter without a default."""

import random
from collections import Counter, defaultdict
from statistics import mean


def returns_of(episode, gamma):
    discounts = [gamma**k for k in range(22)]  # no game of Blackjack is longer
    return [sum(discounts[k] * step[2] for k, step in enumerate(episode[t:])) for t in range(len(episode))]


def mc_prediction_q(env, num_episodes, generate_episode, gamma=1.0):
    returns = defaultdict(list)
    for _ in range(num_episodes):
        episode = generate_episode(env)
        for (state, action, _), G in zip(episode, returns_of(episode, gamma), strict=True):
            returns[state, action].append(G)
    return {pair: mean(values) for pair, values in returns.items()}


def mc_control(env, num_episodes, alpha, epsilon, gamma=1.0):
    Q, visits = defaultdict(float), Counter()

    def best(state):
        return int(Q[state, 1] >= Q[state, 0])

    for _ in range(num_episodes):
        episode, state, done = [], env.reset(), False
        while not done:
            visits[state] += 1
            action = random.randint(0, 1) if random.random() < epsilon / visits[state] ** 0.5 else best(state)
            next_state, reward, done, _ = env.step(action)
            episode.append((state, action, reward))
            state = next_state
        for (state, action, _), G in zip(episode, returns_of(episode, gamma), strict=True):
            Q[state, action] += alpha * (G - Q[state, action])
    return {state: best(state) for state in visits}, Q
