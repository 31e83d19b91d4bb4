"""Runs a bandit learner many times at once."""

from collections.abc import Callable

import numpy as np

from reference.arrays import Floats, Ints
from reference.bandits import BanditLearner
from reference.policies import sample


def simulate(
    learner: BanditLearner, pull: Callable[[int, Ints], Floats], runs: int, steps: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """The actions and rewards, each (runs, steps). `pull(step, actions)` gives one reward for each run."""
    knowledge = learner.start(runs)
    actions, rewards = np.empty((steps, runs), np.int64), np.empty((steps, runs))
    for step in range(steps):
        actions[step] = sample(learner.policy(knowledge).probabilities, rng)
        rewards[step] = pull(step, actions[step])
        learner.update(knowledge, actions[step], rewards[step])
    return actions.T, rewards.T
