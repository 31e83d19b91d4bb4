"""What the report's page shows of a bandit run."""

import functools

import numpy as np
from msgspec.structs import replace

from grader.audit.bandits.runs import BanditRun
from grader.checks.choices import Choices
from grader.checks.exhibits import curve, steps_around
from grader.environments.bandit import Bandit
from grader.report import Curve, StepTable
from reference.arrays import Floats
from reference.bandits import BanditLearner
from reference.testbed import simulate

_REFERENCE_RUNS = 60


def steps_table(run: BanditRun, view: Choices, step: int) -> StepTable:
    table = steps_around(view, step, run.rewards[run.warm_up :])
    columns, rows = [column.replace("estimate", view.measure) for column in table.columns], table.rows
    if run.bandit.states > 1:
        states = run.states
        columns.insert(1, "State")
        rows = [[number, str(states[int(number) - 1]), *cells] for number, *cells in rows]
    return replace(table, columns=columns, rows=rows)


def learning_curve(run: BanditRun) -> Curve:
    """The mean reward so far, over that of correct learners on the same problem."""
    steps = min(len(run.rewards), run.bandit.steps)
    reference = _reference_means(run.learner, run.bandit, run.resets)
    return curve("Step", "Mean reward so far", _means_so_far(run.rewards[:steps]), reference)


def _means_so_far(rewards: Floats) -> Floats:
    return np.asarray(rewards.cumsum(axis=-1) / np.arange(1, rewards.shape[-1] + 1))


@functools.lru_cache(maxsize=32)  # a whole class plays the same problems
def _reference_means(learner: BanditLearner, bandit: Bandit, resets: int) -> Floats:
    states = bandit.visits()[:-1]
    table = bandit.values(resets)[states] + bandit.offsets()
    rng = np.random.default_rng(0)
    _, rewards = simulate(learner, lambda step, arms: table[step, arms], _REFERENCE_RUNS, bandit.steps, rng, states)
    return _means_so_far(rewards)
