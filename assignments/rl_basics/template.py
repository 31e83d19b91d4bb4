"""Returns, averages and action selection."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def discounted_return(rewards: list[float], gamma: float) -> float:
    """rewards[0] + gamma * rewards[1] + gamma ** 2 * rewards[2] + ..."""
    raise NotImplementedError  # TODO


def incremental_mean(mean: float, reward: float, count: int) -> float:
    """The mean of `count` rewards, from the last one and the mean of those before it."""
    raise NotImplementedError  # TODO


def recency_weights(step_size: float, count: int) -> Floats:
    """The weights of the initial value and of each reward, oldest first, after `count` constant steps."""
    raise NotImplementedError  # TODO


def epsilon_greedy_probabilities(values: Floats, epsilon: float) -> Floats:
    """The probability of each action, when a share `epsilon` of choices is uniform and the rest are greedy."""
    raise NotImplementedError  # TODO


def softmax_probabilities(values: Floats, temperature: float) -> Floats:
    """The probability of each action, in proportion to exp(value / temperature)."""
    raise NotImplementedError  # TODO


def sample_epsilon_greedy(values: Floats, epsilon: float, rng: np.random.Generator) -> int:
    """One ε-greedy action."""
    raise NotImplementedError  # TODO


def sample_softmax(values: Floats, temperature: float, rng: np.random.Generator) -> int:
    """One softmax action."""
    raise NotImplementedError  # TODO


if __name__ == "__main__":
    some_values, generator = np.array([1.0, 3.0, 2.0]), np.random.default_rng(42)
    for function, *arguments in [
        (discounted_return, [1.0, 2.0, 4.0], 0.5),
        (incremental_mean, 2.0, 6.0, 4),
        (recency_weights, 0.5, 3),
        (epsilon_greedy_probabilities, some_values, 0.3),
        (softmax_probabilities, some_values, 2.0),
        (sample_epsilon_greedy, some_values, 0.3, generator),
        (sample_softmax, some_values, 2.0, generator),
    ]:
        try:
            print(f"{function.__name__}: {function(*arguments)}")
        except NotImplementedError:
            print(f"{function.__name__}: still to be written")
