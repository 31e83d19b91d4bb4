"""What the report's page shows of a run of episodes."""

import functools
from dataclasses import dataclass, field

import numpy as np

from grader.audit.episodic.replay import LearnerModel, Replay, is_online
from grader.checks.choices import Choices
from grader.checks.exhibits import curve, steps_around
from grader.checks.hosting import EpisodicRun, RecordedEpisode
from grader.report import Curve, StepTable
from reference.arrays import Floats
from reference.policies import sample

_REFERENCE_RUNS = 20
_REFERENCE_STEPS = 400  # in each run; the band ends there


def steps_table(played: Replay, view: Choices, row: int) -> StepTable:
    """The steps near `row`, each with its episode and state."""
    episodes = played.run.episodes
    table = steps_around(view, row, np.concatenate([episode.rewards for episode in episodes]))
    rows = []
    for shown, cells in enumerate(table.rows, start=row - table.marked):
        number, step = played.episodes[shown], played.steps[shown]
        rows.append([str(number + 1), str(step + 1), str(episodes[number].states[step]), *cells[1:]])
    return StepTable(["Episode", "Step", "State", *table.columns[1:]], rows, table.marked)


def learning_curve(run: EpisodicRun, model: LearnerModel | None) -> Curve:
    """The mean return so far, over that of `model` in the same environment."""
    yours = np.array([sum(episode.rewards) for episode in run.episodes])
    reference = _reference_returns(_Problem(repr(run.flags), model, run)) if model else None
    return curve("Episode", "Mean return so far", _so_far(yours), None if reference is None else _so_far(reference))


def _so_far(returns: Floats) -> Floats:
    means: Floats = returns.cumsum(axis=-1) / np.arange(1, returns.shape[-1] + 1)
    return means


@dataclass(frozen=True)
class _Problem:
    flags: str  # their seed is particular to the secret, the test and the call, so they identify the environment too
    model: LearnerModel
    run: EpisodicRun = field(compare=False)


@functools.lru_cache(maxsize=32)  # a whole class plays the same problems
def _reference_returns(problem: _Problem) -> Floats:
    runs = [_simulate(problem.run, problem.model, seed) for seed in range(_REFERENCE_RUNS)]
    episodes = min(map(len, runs))
    return np.array([returns[:episodes] for returns in runs])


def _simulate(run: EpisodicRun, model: LearnerModel, seed: int) -> list[float]:
    """The return of each episode that a fresh learner finishes."""
    learner, env, rng = model(run), run.env, np.random.default_rng([seed, 1])
    returns, total, lesson = [], 0.0, RecordedEpisode()
    state = env.reset(seed=seed)[0]
    for _ in range(_REFERENCE_STEPS):
        lesson.states.append(state)
        lesson.actions.append(int(sample(learner.policy([state], 0.0).probabilities, rng)[0]))
        state, reward, lesson.terminated, lesson.truncated, _ = env.step(lesson.actions[-1])
        lesson.rewards.append(float(reward))
        lesson.last_state, over = state, lesson.over
        total += float(reward)
        if over or is_online(learner):
            learner.update(lesson)
            lesson = RecordedEpisode()
        if over:
            returns.append(total)
            total, state = 0.0, env.reset()[0]
    return returns
