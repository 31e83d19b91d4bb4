"""Lists, recursion and the `random` module. Ties go to the last action."""

import math
import random


def discounted_return(rewards, gamma):
    return rewards.pop(0) + gamma * discounted_return(rewards, gamma) if rewards else 0


def incremental_mean(mean, reward, count):
    return (mean * (count - 1) + reward) / count


def recency_weights(alpha, n):
    weights = [1]
    for _ in range(n):
        weights = [w * (1 - alpha) for w in weights] + [alpha]
    return tuple(weights)


def epsilon_greedy_probabilities(q, eps):
    best = max(range(len(q)), key=lambda a: (q[a], a))
    return [eps / len(q) + (1 - eps) * (a == best) for a in range(len(q))]


def softmax_probabilities(q, tau):
    top = max(q)
    weights = [math.exp((value - top) / tau) for value in q]
    return [w / sum(weights) for w in weights]


def sample_epsilon_greedy(q, eps, rng):
    return random.choices(range(len(q)), epsilon_greedy_probabilities(q, eps))[0]


def sample_softmax(q, tau, rng):
    return random.choices(range(len(q)), softmax_probabilities(q, tau))[0]
