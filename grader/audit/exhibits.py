"""What a report's page shows of a run: the steps around a fault, and the learning curve."""

import copy
from typing import Any

import numpy as np

from grader.audit.choices import Choices
from grader.audit.replay import Model, action_values, is_online
from grader.audit.run import EpisodicRun
from grader.checks.exhibits import band_of, curve
from grader.report import Curve, StepTable
from reference.arrays import Floats, Ints
from reference.behaviour import Situations
from reference.policies import sample
from reference.trace import RecordedEpisode, Step

_STEPS_BEFORE, _STEPS_AFTER = 5, 2
_REFERENCE_RUNS = 20
_REFERENCE_STEPS = 400  # in each run; the band ends there
_MAX_BANDS = 1000

# A whole class plays the same problems. A cache by arguments would keep each run, with all its replays.
_bands: dict[tuple[str, type], Floats | None] = {}


def steps_around(choices: Choices, row: int) -> StepTable:
    """The steps near `row`, the one that no correct learner takes."""
    run, word, name = choices.run, choices.run.action_word, choices.value_name
    shown = range(max(row - _STEPS_BEFORE, 0), min(row + _STEPS_AFTER + 1, len(choices)))
    rows = []
    for each in shown:
        action, best, values = choices.actions[each], choices.best_action(each), choices.values[each]
        figures = f"{run.trace.rewards[each]:.4f}", f"{values[action]:.4f}", best, f"{values[best]:.4f}"
        cells = *run.place(each).values(), run.describe_state(each), action, *figures
        rows.append([str(cell) for cell in cells if cell is not None])
    state = [] if run.describe_state(row) is None else ["State"]
    columns = [*run.place(row), *state, f"Your {word}", "Reward", f"Its {name}", f"Best {word}", f"Best {name}"]
    return StepTable(columns, rows, row - shown.start)


def learning_curve(run: EpisodicRun, model: Model) -> Curve:
    """The mean earning so far, over that of correct learners in the same environment."""
    yours = np.asarray(np.bincount(run.clock, run.trace.rewards), np.float64)
    # The flags' seed is particular to the secret, the test and the call, so they identify the environment too.
    if (problem := (repr(run.flags), type(run))) not in _bands:
        if len(_bands) >= _MAX_BANDS:
            _bands.clear()
        _bands[problem] = _reference_band(run, model)
    return curve(run.unit.capitalize(), f"Mean {run.earning} so far", _means_so_far(yours), _bands[problem])


def _means_so_far(earned: Floats) -> Floats:
    means: Floats = earned.cumsum(axis=-1) / np.arange(1, earned.shape[-1] + 1)
    return means


def _reference_band(run: EpisodicRun, model: Model) -> Floats | None:
    # Where the student picks the first actions, the reference has no like way to start.
    if run.env is None or (run.unit == "episode" and run.unjudged is not None):
        return None
    try:
        players = [_Player(run, model, seed) for seed in range(_REFERENCE_RUNS)]
        rng = np.random.default_rng(0)
        for step in range(min(_REFERENCE_STEPS, len(run.trace)) if run.unit == "step" else _REFERENCE_STEPS):
            for player, action in zip(players, _actions(players, model, run, step, rng).tolist(), strict=True):
                player.take(action)
    except Exception:
        return None  # as for a learner that cannot act, or an environment that cannot be copied; it is only a picture
    earnings = [player.rewards if run.unit == "step" else player.returns for player in players]
    length = min(map(len, earnings))
    return band_of(_means_so_far(np.array([each[:length] for each in earnings]))) if length else None


class _Player:
    """A fresh learner, in an environment of its own."""

    def __init__(self, run: EpisodicRun, model: Model, seed: int) -> None:
        self.learner = model.new_learner(run)
        self.rewards: list[float] = []
        self.returns: list[float] = []
        self.episode = RecordedEpisode()
        self._env = copy.deepcopy(run.env)
        self.state: Any = self._env.reset(seed=seed)[0]
        self._waiting: Step | None = None  # for its next action

    def take(self, action: int) -> None:
        if self._waiting:
            self.learner.update(self._waiting._replace(next_action=action))
        next_state, reward, terminated, truncated, _ = self._env.step(action)
        step = Step(self.state, action, float(reward), next_state, terminated, truncated)
        self.episode.add(step)
        self.rewards.append(step.reward)
        self.state, self._waiting = next_state, None
        if is_online(self.learner) and getattr(self.learner, "chooses_early", False) and not step.over:
            self._waiting = step
        elif is_online(self.learner):
            self.learner.update(step)
        elif step.over:
            self.learner.update(self.episode)
        if step.over:
            self.returns.append(sum(self.episode.rewards))
            self.episode, self.state = RecordedEpisode(), self._env.reset()[0]


def _actions(players: list[_Player], model: Model, run: EpisodicRun, step: int, rng: np.random.Generator) -> Ints:
    """One for each player, in a single call of the behaviour."""
    behaviour = model.behaviour_of(players[0].learner, run)
    if behaviour is None:
        rows = [player.learner.policy([player.state], 0.0).probabilities[0] for player in players]
        return sample(np.array(rows), rng)
    situations = Situations(
        values=np.array([action_values(player.learner, [player.state])[0] for player in players]),
        states=[player.state for player in players],
        steps=np.full(len(players), step),
        episodes=np.array([len(player.returns) for player in players]),
        episode_steps=np.array([len(player.episode.actions) for player in players]),
    )
    return sample(behaviour.policy(situations).probabilities, rng)
