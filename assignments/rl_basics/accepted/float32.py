"""Vectorised in single precision. Tied actions share the greedy probability."""

import numpy as np

np.random.seed(0)


def discounted_return(rewards, gamma):
    return np.array(rewards, np.float32) @ np.float32(gamma) ** np.arange(len(rewards), dtype=np.float32)


def incremental_mean(mean, reward, count):
    step = np.float32(1 / count)
    return (1 - step) * np.float32(mean) + step * np.float32(reward)


def recency_weights(step_size, count):
    weights = np.float32(step_size) * np.float32(1 - step_size) ** np.arange(count, dtype=np.float32)[::-1]
    return np.concatenate([[1 - weights.sum()], weights])


def epsilon_greedy_probabilities(values, epsilon):
    best = values == values.max()
    return (epsilon / values.size + (1 - epsilon) * best / best.sum()).astype(np.float32)


def softmax_probabilities(values, temperature):
    logits = values.astype(np.float32) / np.float32(temperature)
    return np.exp(logits - np.logaddexp.reduce(logits))


def sample_epsilon_greedy(values, epsilon, rng):
    return np.where(np.random.rand() < epsilon, np.random.randint(values.size), values.argmax())


def sample_softmax(values, temperature, rng):
    return np.argmax(values.astype(np.float32) / temperature + np.random.gumbel(size=values.size))
