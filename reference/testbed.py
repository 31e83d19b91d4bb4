"""The book's ten-armed testbed (Sutton and Barto, section 2.3), which plays all its runs at once."""

from typing import NamedTuple

import numpy as np

from reference.arrays import Floats
from reference.bandits import BanditLearner
from reference.behaviour import Situations


class Performance(NamedTuple):
    """Means over the runs, for each step."""

    reward: Floats
    optimal: Floats  # the share of runs that pulled their best arm


def run_testbed(learner: BanditLearner, rng: np.random.Generator, steps: int = 1000, mean: float = 0.0) -> Performance:
    """Each of the learner's states is a run, with its own true values from N(mean, 1). Rewards add N(0, 1)."""
    runs, arms = learner.values.shape
    true_values = rng.normal(mean, 1, (runs, arms))
    best_arms, first_arms = true_values.argmax(axis=1), np.arange(runs) * arms
    finished, no_episodes = np.zeros((2, runs), np.int64)
    performance = Performance(np.zeros(steps), np.zeros(steps))
    for step in range(steps):
        situations = Situations(learner.all_action_values(), range(runs), finished, no_episodes, finished)
        actions = learner.behaviour.act(situations, rng)
        rewards = true_values.take(first_arms + actions) + rng.standard_normal(runs)
        learner.update_all(actions, rewards)
        finished += 1
        performance.reward[step] = rewards.sum() / runs
        performance.optimal[step] = np.count_nonzero(actions == best_arms) / runs
    return performance
