"""Replays a run of which something is unknown: a free setting, the order of choosing, or an unplayed draw.

A free constant is fitted. The other unknowns may differ on every step, so two learners take them at their worst and at
their best. A higher target never lowers a value, so the student's table lies between those two learners' at all times.
"""

import copy
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader.audit.choices import Choices
from grader.audit.epsilon import AS_IT_EXPLORED, epsilon_range
from grader.audit.free_settings import FreeConstant, FreeEpsilon, FreeOrder
from grader.audit.replay import Model, action_values, is_online, learnt, replay, tolerances
from grader.audit.run import EpisodicRun
from grader.audit.tables import returned_table
from grader.checks.values import close
from grader.errors import Wrong
from reference.arrays import Bools, Floats
from reference.changes import Change, learning_with
from reference.trace import Step

_GRID_POINTS, _DIPS_SEARCHED = 33, 3
_ROUNDING = 2e-6  # of values of size 1
_LONG_RUN = 500  # steps on which exploring would show


def nearest_learner(run: EpisodicRun, model: Model) -> Any:
    """The learner at the end of the run, with the unknowns as they best explain the returned table."""
    bounds = bounding_models(run, model)
    low, high = learnt(run, bounds[0]), learnt(run, bounds[1])
    if low is high or np.array_equal(low.values, high.values) or (table := _table(run, model)) is None:
        return low
    nearest = copy.copy(low)
    nearest.values = np.fmin(np.fmax(table, low.values), high.values)
    return nearest


def choices_under(run: EpisodicRun, model: Model, steps: int | None = None) -> Choices:
    """The run's actions against the model. Steps whose policy depends on an unknown are left unjudged."""
    low_model, high_model = bounding_models(run, model)
    choices, known = _choices_between(run, low_model, high_model, steps)
    if other_order := _other_order(run, model):
        low = low_model.changed_by(other_order)
        high = low if high_model is low_model else high_model.changed_by(other_order)
        others = _choices_between(run, low, high, steps)[0]
        choices = replace(choices, unknown=~(choices.judged & others.judged & _act_alike(choices, others)))
        known &= _agree(choices.values, others.values)
    if (free := _free_epsilon(model)) is None:
        return choices
    learners = (learnt(run, low_model), learnt(run, high_model)) if len(choices) == len(run.trace) else None
    table = _table(run, model) if learners else None
    return replace(choices, epsilon_range=epsilon_range(run.trace, known, free.highest, table, learners))


def hangs_on_a_near_tie(run: EpisodicRun, model: Model) -> bool:
    """Whether rounding, such as float32's, could have made another action the greedy one, and so changed the values."""
    if not hasattr(model.new_learner(run), "tie"):
        return False
    model = bounding_models(run, model)[0]
    learner = learnt(run, model)
    widest = _ROUNDING * float(np.abs(learner.values).max(initial=1.0))
    others = (learnt(run, model.changed_by(learning_with(tie=tie))).values for tie in (0.0, widest))
    return not all(close(values, learner.values).all() for values in others)


def never_explored(runs: Sequence[EpisodicRun], model: Model) -> bool:
    """Whether ε is free, and long play shows no action but the best."""
    views = [choices_under(run, model) for run in runs] if _free_epsilon(model) else []
    telling = sum(np.count_nonzero(view.judged & ~view.policy.greedy.all(axis=1)) for view in views)
    return bool(telling >= _LONG_RUN) and not any(view.explored.any() for view in views)


def _choices_between(run: EpisodicRun, low_model: Model, high_model: Model, steps: int | None) -> tuple[Choices, Bools]:
    """Also marks the steps on which the two bounds have the same action values."""
    low = replay(run, low_model.changed_by(AS_IT_EXPLORED) if _free_epsilon(low_model) else low_model, steps)
    if high_model is low_model:
        return low, np.ones(len(low), bool)
    high_values = replay(run, high_model, steps).values
    known = _agree(low.values, high_values)
    return replace(low, unknown=~(known | _has_sure_best(low, high_values))), known


def _agree(these: Floats, those: Floats) -> Bools:
    return np.asarray(np.isclose(these, those, rtol=1e-9, atol=1e-9).all(axis=1))


def _act_alike(one: Choices, other: Choices) -> Bools:
    """Broken probabilities count as alike, so that they are still noticed."""
    differ = np.abs(one.policy.probabilities - other.policy.probabilities) > 1e-9
    return np.asarray(~(differ | (one.policy.greedy != other.policy.greedy)).any(axis=1))


def _other_order(run: EpisodicRun, model: Model) -> Change | None:
    """Moves the choice of the next action to the other side of the update, if that is right too.

    A bandit's pull must heed the last reward. So must a step in a world of one state, unless the learner says not.
    """
    if FreeOrder() not in model.free or run.chooses_early is not None or run.unit != "episode":
        return None
    learner, trace = model.new_learner(run), run.trace
    is_open = getattr(learner, "allows_either_order", None)
    if is_open is None:
        stays = map(np.array_equal, trace.states, trace.next_states)
        is_open = is_online(learner) and not hasattr(learner, "chooses_early") and not all(stays)
    return _setting("chooses_early", not getattr(learner, "chooses_early", False)) if is_open else None


def _has_sure_best(low: Choices, high_values: Floats) -> Bools:
    """The steps on which one action is the best, wherever between the bounds the values lie."""
    rows, best = np.arange(len(low)), low.values.argmax(axis=1)
    others = high_values.copy()
    others[rows, best] = -np.inf
    leads: Bools = (low.values[rows, best][:, None] > others + tolerances(low.values)).all(axis=1)
    return leads & low.has_greedy_step


def _free_epsilon(model: Model) -> FreeEpsilon | None:
    return next((setting for setting in model.free if isinstance(setting, FreeEpsilon)), None)


def bounding_models(run: EpisodicRun, model: Model) -> tuple[Model, Model]:
    """The models that learn the lowest and the highest values. If nothing is unknown, they are one object."""
    constants = [setting for setting in model.free if isinstance(setting, FreeConstant)]
    if len(constants) > 1:
        raise TypeError("An audit can fit only one FreeConstant.")
    if not constants:
        return _bounds_of_steps(run, model)
    key = "fitted", model.learning
    if key not in run.replays:
        run.replays[key] = _fit(run, model, constants[0])
    return _bounds_of_steps(run, model.changed_by(_setting(constants[0].name, run.replays[key])))


def _bounds_of_steps(run: EpisodicRun, model: Model) -> tuple[Model, Model]:
    free, trace = _free_epsilon(model), run.trace
    has_cuts = run.unit == "episode" and bool((trace.is_last & ~trace.terminated).any())
    if not (free or has_cuts):
        return model, model
    learner, low, high = model.new_learner(run), model, model
    if free and hasattr(learner, "epsilon"):
        low, high = low.changed_by(_setting("epsilon", free.highest)), high.changed_by(_setting("epsilon", 0.0))
    if has_cuts and _draws_after_a_cut(learner):
        low, high = low.changed_by(_WORST_DRAW), high.changed_by(_BEST_DRAW)
    return low, high


# Replays are cached by their change, so an equal one must be the same object.
@functools.lru_cache(maxsize=256, typed=True)
def _setting(name: str, value: float) -> Change:
    return learning_with(**{name: value})


def _draws_after_a_cut(learner: Any) -> bool:
    """With importance ratios, the best action need not give the highest table, so there would be no bounds."""
    is_exempt = getattr(learner, "cut_is_end", False) or getattr(learner, "off_policy", False)
    return is_online(learner) and getattr(learner, "chooses_early", False) and not is_exempt


def _drawing_after_cuts(pick: Callable[[Any], Any]) -> Change:
    """The last step of a cut episode gets a `next_action`, which the student drew but never played."""

    def edit(learner: Any, run: EpisodicRun) -> None:
        update = learner.update

        def update_with_a_draw(step: Step) -> None:
            if step.next_action is None and not step.terminated:
                step = step._replace(next_action=int(pick(action_values(learner, [step.next_state])[0])))
            update(step)

        learner.update = update_with_a_draw

    return Change(learner=(edit,))


_WORST_DRAW, _BEST_DRAW = _drawing_after_cuts(np.argmin), _drawing_after_cuts(np.argmax)


def _table(run: EpisodicRun, model: Model) -> Floats | None:
    try:
        return returned_table(run, model, model.new_learner(run))
    except Wrong:
        return None


def _fit(run: EpisodicRun, model: Model, free: FreeConstant) -> float:
    """The value that brings the learner's table closest to the returned one."""
    from scipy.optimize import minimize_scalar

    if not hasattr(model.new_learner(run), free.name):
        raise TypeError(f"FreeConstant names `{free.name}`, but the learner has no such attribute.")
    if (table := _table(run, model)) is None:
        return free.low

    def distance(value: float) -> float:
        low, high = _bounds_of_steps(run, model.changed_by(learning_with(**{free.name: value})))
        scratch = replace(run)  # with a cache of its own
        nearest = np.clip(table, learnt(scratch, low).values, learnt(scratch, high).values)
        return float(np.nansum((table - nearest) ** 2))

    grid = np.linspace(free.low, free.high, _GRID_POINTS)
    found = [(distance(value), value) for value in grid.tolist()]
    for dip in np.argsort([each for each, _ in found])[:_DIPS_SEARCHED]:
        around = grid[max(dip - 1, 0)], grid[min(dip + 1, len(grid) - 1)]
        best = minimize_scalar(distance, bounds=around, options={"xatol": 1e-9})
        found.append((float(best.fun), float(best.x)))
    return float(min(found)[1])
