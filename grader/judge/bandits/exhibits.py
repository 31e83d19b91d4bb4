"""What the report's page shows of a bandit run."""

import functools

import numpy as np

from grader.environments.bandit import Bandit
from grader.judge.bandits.runs import BanditRun
from grader.judge.choices import Choices
from grader.judge.exhibits import curve, steps_around
from grader.report import Curve, StepTable
from reference.arrays import Floats
from reference.bandits import BanditLearner
from reference.testbed import simulate

_REFERENCE_RUNS = 60


def steps_table(run: BanditRun, view: Choices, step: int) -> StepTable:
    return steps_around(view, step, run.rewards[run.warm_up :])


def learning_curve(run: BanditRun) -> Curve:
    """The mean reward so far, over that of correct learners on the same problem."""
    steps = min(len(run.rewards), run.bandit.steps)
    reference = _reference_rewards(run.learner, run.bandit, run.resets)
    yours, theirs = (each[..., :steps].cumsum(axis=-1) / np.arange(1, steps + 1) for each in (run.rewards, reference))
    return curve("Step", "Mean reward so far", yours, theirs)


@functools.lru_cache(maxsize=32)  # a whole class plays the same problems
def _reference_rewards(learner: BanditLearner, bandit: Bandit, resets: int) -> Floats:
    table = bandit.values(resets) + bandit.offsets()
    rng = np.random.default_rng(0)
    return simulate(learner, lambda step, actions: table[step, actions], _REFERENCE_RUNS, bandit.steps, rng)[1]
