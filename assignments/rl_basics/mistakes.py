"""The functions of the task, as known mistakes compute them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from formulas import discounted_return, epsilon_greedy_probabilities

from grader.api import Mistake
from reference.arrays import Floats
from reference.averages import incremental_mean, recency_weights
from reference.policies import softmax

Mistakes = list[Mistake[Callable[..., Any]]]


def _discounts_by(fixed: float) -> Callable[..., Any]:
    return lambda rewards, gamma: discounted_return(rewards, fixed)


def _explores_only_others(values: Floats, epsilon: float) -> Floats:
    return np.where(values == values.max(), 1 - epsilon, epsilon / max(len(values) - 1, 1))


def _never_explores_last(values: Floats, epsilon: float) -> Floats:
    others = np.arange(len(values)) < len(values) - 1
    return _normalised((1 - epsilon) * epsilon_greedy_probabilities(values, 0) + epsilon * others / others.sum())


def _normalised(weights: Floats) -> Floats:
    probabilities: Floats = weights / weights.sum()
    return probabilities


RETURN_MISTAKES: Mistakes = [
    Mistake(
        "ignores_gamma",
        "You add the rewards up without discounting. Reward k, counted from 0, has the weight gamma ** k.",
        lambda rewards, gamma: discounted_return(rewards, 1),
    ),
    Mistake(
        "discounts_first_reward",
        "Every reward is discounted once too often. The first one has the weight 1.",
        lambda rewards, gamma: gamma * discounted_return(rewards, gamma),
    ),
    Mistake(
        "discounts_backwards",
        "You discount the earliest rewards most. G = R + gamma * G must run from the last reward to the first.",
        lambda rewards, gamma: discounted_return(rewards[::-1], gamma),
    ),
    Mistake(
        "last_reward_skipped",
        "The last reward is left out. Check the bounds of your loop.",
        lambda rewards, gamma: discounted_return(rewards[:-1], gamma),
    ),
    *(
        Mistake(
            "gamma_hard_coded",
            "You discount by a fixed number. Use the argument gamma.",
            _discounts_by(fixed),
        )
        for fixed in (0.5, 0.9, 0.95, 0.99)
    ),
]

MEAN_MISTAKES: Mistakes = [
    Mistake(
        "count_raised_again",
        "You divide by count + 1, but count already includes the new reward.",
        lambda mean, reward, count: incremental_mean(mean, reward, count + 1),
    ),
    Mistake(
        "halfway_step",
        "You go halfway from the mean to the reward. The step size is 1 / count.",
        lambda mean, reward, count: incremental_mean(mean, reward, 2),
    ),
    Mistake(
        "old_mean_not_subtracted",
        "You add reward / count. The step is (reward - mean) / count.",
        lambda mean, reward, count: mean + reward / count,
    ),
]

WEIGHT_MISTAKES: Mistakes = [
    Mistake(
        "newest_reward_first",
        "The rewards' weights are in reverse. The newest reward comes last, and has the weight step_size.",
        lambda alpha, count: recency_weights(alpha, count)[[0, *range(count, 0, -1)]],
    ),
    Mistake(
        "initial_weight_missing",
        "The weight of the initial value is missing. It comes first.",
        lambda alpha, count: recency_weights(alpha, count)[1:],
    ),
    Mistake(
        "exponent_too_high",
        "Every reward has decayed once too often. The newest one has the weight step_size.",
        lambda alpha, count: recency_weights(alpha, count) * np.where(np.arange(count + 1), 1 - alpha, 1),
    ),
    Mistake(
        "step_size_swapped",
        "step_size and 1 - step_size have changed places.",
        lambda alpha, count: recency_weights(1 - alpha, count),
    ),
]

EPSILON_GREEDY_MISTAKES: Mistakes = [
    Mistake(
        "explores_only_other_actions",
        "Exploring leaves out the best action. It should choose among all actions alike.",
        _explores_only_others,
    ),
    Mistake(
        "epsilon_inverted",
        "You are greedy with probability epsilon. That is the probability of exploring.",
        lambda values, epsilon: epsilon_greedy_probabilities(values, 1 - epsilon),
    ),
    Mistake(
        "never_explores_last_action",
        "Exploring never chooses the last action. numpy's upper bounds are exclusive.",
        _never_explores_last,
    ),
]

SOFTMAX_MISTAKES: Mistakes = [
    Mistake(
        "ignores_temperature",
        "The temperature has no effect. Divide the values by it before taking exp.",
        lambda values, temperature: softmax(values),
    ),
    Mistake(
        "multiplies_by_temperature",
        "You multiply the values by the temperature. Divide them by it.",
        lambda values, temperature: softmax(values, 1 / temperature),
    ),
]

OVERFLOW_MISTAKES: Mistakes = [
    Mistake(
        "softmax_overflows",
        "exp overflows or vanishes. Subtract the highest value from all of them first, which changes no probability.",
        lambda values, temperature: _normalised(np.exp(values / temperature)),
    ),
]
