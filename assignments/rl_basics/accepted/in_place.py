"""Overwrites its inputs, prints, breaks ties at random and keeps a generator of its own."""

import numpy as np

own = np.random.default_rng()


def discounted_return(rewards, gamma):
    rewards.append(0)
    for t in reversed(range(len(rewards) - 1)):
        rewards[t] += gamma * rewards[t + 1]
    return rewards[0]


def incremental_mean(mean, reward, count):
    print("mean", mean, "reward", reward)
    return reward if count == 1 else mean + (reward - mean) / count


def recency_weights(step_size, count):
    weights = np.zeros(count + 1)
    weights[0] = 1
    for i in range(1, count + 1):
        weights *= 1 - step_size
        weights[i] = step_size
    return weights


def epsilon_greedy_probabilities(values, epsilon):
    best = own.choice(np.flatnonzero(values == values.max()))
    values[:] = epsilon / len(values)
    values[best] += 1 - epsilon
    return values


def softmax_probabilities(values, temperature):
    values -= values.max()
    values /= temperature
    np.exp(values, out=values)
    values /= values.sum()
    return values


def sample_epsilon_greedy(values, epsilon, rng):
    if own.random() < epsilon:
        own.shuffle(values)
    return values.argmax()


def sample_softmax(values, temperature, rng):
    return np.searchsorted(softmax_probabilities(values, temperature).cumsum()[:-1], rng.random(1))
