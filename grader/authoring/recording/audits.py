"""Records what an audit's learner, and each of its known mistakes, make of one run of the solution."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from grader.audit.engine import EpisodicAudit
from grader.audit.free_settings import FreeConstant, FreeEpsilon
from grader.audit.locating.timeline import learner_changes
from grader.audit.replay import Model, learnt
from grader.audit.run import EpisodicRun
from grader.audit.unknowns import bounding_models, choices_under
from grader.checks.diagnosis import Mistake
from grader.errors import Diagnosis
from grader.recorded.records import History, Path, Policy, RecordedChoices, RecordedTable, Suspect, Words
from grader.sandbox.worker.steering.guide import Direction
from reference.arrays import Floats

# On how many steps the known mistakes are recorded. Without exploring, a late departure is still a proof.
_ROWS_OF_MISTAKES, _ROWS_WITHOUT_EXPLORING = 40, 200
_ROWS_OF_HISTORY = 400  # on which a faulty line is looked for
_MOST_STEPS_OF_MISTAKES = 80_000  # for the tables of one run. The shorter runs name a mistake


def words_of(run: EpisodicRun, rows: int, actions: int) -> Words:
    return Words(
        places=[run.describe_place(row) for row in range(rows)],
        states=[run.describe_state(row) for row in range(rows)],
        actions=[run.describe_action(action) for action in range(actions)],
        verb=run.verb,
        experience=run.experience,
        unit=run.unit,
        has_one_state=run.describe_state(0) is None,
        action_word=run.action_word,
    )


def action_count(run: EpisodicRun) -> int:
    with suppress(AttributeError):  # a driver's own run may have no environment
        return run.action_count
    return int(run.trace.actions.max()) + 1


def can_record(audit: EpisodicAudit) -> bool:
    """A constant that the student chooses would have to be fitted, and that takes the learner."""
    return not any(isinstance(setting, FreeConstant) for setting in audit.free)


def _suspects(mistakes: Sequence[Mistake[Any]], models: Sequence[Model]) -> dict[Suspect, Model]:
    pairs = [(mistake, model) for mistake in mistakes for model in models]
    return {
        (number, Diagnosis(mistake.name, mistake.text)): model.changed_by(mistake.model)
        for number, (mistake, model) in enumerate(pairs)
    }


def _each_that_works(suspects: dict[Suspect, Model], record: Callable[[Model], Any]) -> dict[Suspect, Any]:
    """Grading replays a mistake only after a failure, so one may not suit this run. It then goes unnamed."""
    recorded = {}
    for suspect, model in suspects.items():
        with suppress(Exception):
            recorded[suspect] = record(model)
    return recorded


def recorded_table(audit: EpisodicAudit, run: EpisodicRun, path: Path) -> RecordedTable:
    def bounds(model: Model) -> tuple[Floats, Floats]:
        low, high = (np.array(learnt(run, each).values, float) for each in bounding_models(run, model))
        return (low, low) if np.array_equal(low, high, equal_nan=True) else (np.fmin(low, high), np.fmax(low, high))

    models = audit._correct_models()
    lenient = [model.changed_by(change) for change in audit.tolerated for model in models]
    blank = np.array(models[0].new_learner(run).values, float)
    suspects = _suspects(audit.value_mistakes, models)
    mistakes = _each_that_works(suspects, bounds) if len(suspects) * len(run.trace) < _MOST_STEPS_OF_MISTAKES else {}
    mistakes = {suspect: each for suspect, each in mistakes.items() if each[0].shape == blank.shape}
    return RecordedTable(path, audit.symbol, blank, [bounds(model) for model in [*models, *lenient]], mistakes)


def recorded_choices(audit: EpisodicAudit, run: EpisodicRun, rows: int) -> RecordedChoices:
    free = next((setting for setting in audit.free if isinstance(setting, FreeEpsilon)), None)

    def policy(model: Model, count: int) -> Policy:
        found = choices_under(run, model, count).policy
        chances, greedy = found.probabilities[:count], found.greedy[:count]
        if free:  # these are the chances given whether the solution explored, so they are put back to the highest ε
            share = min(free.highest, 1.0) / greedy.shape[1]
            chances = np.where(greedy, 1e-3, share if free.highest <= 1 else 1.0)
            chances = np.where(greedy, np.maximum(1 - (chances * ~greedy).sum(axis=1, keepdims=True), 1e-3), chances)
            chances = chances / np.maximum((chances * ~greedy).sum(axis=1, keepdims=True), 1)
        kept = np.array(chances, np.float32, order="C")
        return Policy(np.where(chances > 0, np.maximum(kept, np.float32(1e-30)), np.float32(0)), np.array(greedy))

    models = audit._correct_models()
    views = [choices_under(run, model) for model in models]
    explores = bool(views[0].chance_of_exploring.any())
    count = min(rows, _ROWS_OF_MISTAKES if explores else _ROWS_WITHOUT_EXPLORING)
    suspects = {} if free else _suspects(audit.choice_mistakes, models)
    return RecordedChoices(
        readings=[policy(model, rows) for model in models],
        values=np.array(views[0].values[:rows], np.float32),
        judged=np.logical_and.reduce([view.judged[:rows] for view in views]),
        has_greedy_step=views[0].has_greedy_step,
        is_rate_free=free is not None,
        mistakes=_each_that_works(suspects, lambda model: policy(model, count)),
    )


def recorded_history(audit: EpisodicAudit, run: EpisodicRun, rows: int) -> History:
    rows = min(rows, _ROWS_OF_HISTORY)

    def changes_of(model: Model) -> dict[int, tuple[list[int], list[float]]]:
        low, high = bounding_models(run, model)
        changes = {end: (entries, values) for end, entries, values in learner_changes(run, low, rows)[1]}
        for end, entries, values in learner_changes(run, high, rows)[1] if high is not low else ():
            if changes[end] != (entries, values):
                unknown = sorted({*entries, *changes[end][0]})
                changes[end] = unknown, [np.nan] * len(unknown)
        return changes

    models = audit._correct_models()
    first = np.array(models[0].new_learner(run).values, float, order="C")
    whole = History(run.trace, first, [changes_of(model) for model in models])
    return replace(whole, trace=whole.start(rows))


def directions_by(choices: RecordedChoices, directions: Sequence[Direction]) -> list[Direction]:
    """With the greedy actions and the quantiles of the first reading."""
    chances, greedy = choices.readings[0]
    rows, actions = np.arange(len(directions)), [each.action for each in directions]
    if not any((each.chances[rows, actions] > 0)[choices.judged].all() for each in choices.readings):
        return list(directions)  # the learner's behaviour did not make this run, as in prediction
    quantiles = (chances.cumsum(axis=1) - chances / 2)[rows, actions].clip(1e-9, 1 - 1e-9).tolist()
    return [
        each._replace(greedy=tuple(np.flatnonzero(best).tolist()), quantile=quantile if is_judged else each.quantile)
        for each, best, quantile, is_judged in zip(directions, greedy, quantiles, choices.judged, strict=True)
    ]


def without_mistakes(audit: EpisodicAudit) -> EpisodicAudit:
    return replace(audit, value_mistakes=(), choice_mistakes=(), confirm_values=None, confirm_choices=None)
