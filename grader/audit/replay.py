"""Feeds a learner the student's own experience, and notes what it knew before each step."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, Protocol

import numpy as np

from grader.audit.choices import TIE_TOLERANCE, Choices
from grader.audit.free_settings import FreeSetting
from grader.audit.run import EpisodicRun
from grader.errors import CannotGrade
from reference.arrays import Bools, Floats
from reference.behaviour import Behaviour, EpsilonGreedy, Situations
from reference.changes import Change
from reference.policies import Policy
from reference.trace import RecordedEpisode, Step


class Learner(Protocol):
    """What an audit needs of a learner. All but `values` and `update` is optional.

    - `values`: the table that the student's code should return.
    - `update(episode)`: learns from a `RecordedEpisode`. It must not draw random numbers.
    - `online = True`: `update` gets each `Step` at once instead.
    - `behaviour`: how it acts, such as `EpsilonGreedy(0.1)` or `Softmax(0.5)`. Or else, several times slower,
      `policy(states, tolerance)`, which gives a `Policy` with a row for each state.
    - `action_values(states)`: a row of values for each state. Needed unless `values[state]` is that row.
    - `chooses_early = True`: the next action is chosen before the step's update, as in Sarsa. A `Step` then has
      a `next_action` unless it `terminated`. After a cut, the audit allows for any.
    - `replay_values(trace)`: a shortcut that learns from a whole `Trace` and returns the action values before each
      step, or None if it cannot. It is used with a `behaviour`, and only where no `Change` alters the learning.
    - `value_name`: what messages call an action value, in place of "estimate".
    """

    @property
    def values(self) -> Any: ...

    def update(self, experience: Any, /) -> None: ...


@dataclass(frozen=True)
class Model:
    """An account of the student's code: a way to make a learner, and a change to it."""

    make_learner: Callable[[EpisodicRun], Any]
    change: Change = Change()
    free: tuple[FreeSetting, ...] = ()

    def changed_by(self, other: "Change | Callable[[EpisodicRun], Any]") -> "Model":
        """A mistake is either a `Change`, or another learner altogether."""
        if isinstance(other, Change):
            return Model(self.make_learner, self.change + other, self.free)
        return Model(other, self.change, self.free)

    def new_learner(self, run: EpisodicRun) -> Any:
        learner = self.make_learner(run)
        if run.chooses_early not in (None, getattr(learner, "chooses_early", False)):
            learner.chooses_early = run.chooses_early
        for edit in self.change.learner:
            edit(learner, run)
        return learner

    def behaviour_of(self, learner: Any, run: EpisodicRun) -> Behaviour | None:
        """None if the learner's own `policy` applies. Changes to such a learner's behaviour start from ε-greedy."""
        behaviour: Behaviour | None = getattr(learner, "behaviour", None)
        if not self.change.behaviour:
            return behaviour
        behaviour = copy.copy(behaviour) or EpsilonGreedy(float(run.flags.get("epsilon", 0.0)))
        for edit in self.change.behaviour:
            edit(behaviour, run)
        return behaviour

    @property
    def learning(self) -> tuple[Any, ...]:
        """Equal for models that learn alike, however they act."""
        return self.make_learner, self.change.learner, self.change.trace, self.change.skips


class _History(NamedTuple):
    learner: Any  # as it is at the end
    values: Floats  # (steps, actions): its action values before each step
    policy: Policy | None  # of a learner without a `behaviour`


def is_online(learner: Any) -> bool:
    return bool(getattr(learner, "online", False))


def learnt(run: EpisodicRun, model: Model) -> Any:
    """The learner at the end of the run."""
    if history := run.replays.get((model.learning, len(run.trace))):
        return history.learner
    if (learner := run.replays.get(model.learning)) is None:
        learner = model.new_learner(run)
        with np.errstate(all="ignore"):  # a mistaken learner may overflow
            for lesson in filter(None, lessons_of(run, model, learner)):
                learner.update(lesson)
        run.replays[model.learning] = learner
    return learner


def replay(run: EpisodicRun, model: Model, steps: int | None = None) -> Choices:
    """The run's actions, against what the model would have done. `steps` stops a step-by-step learner early."""
    with np.errstate(all="ignore"):
        learner, values, policy = _history(run, model, steps)
        behaviour, trace, count = model.behaviour_of(learner, run), run.trace, len(values)
        if behaviour is not None:
            moments = np.arange(count), trace.episode_numbers[:count], trace.step_numbers[:count]
            policy = behaviour.policy(Situations(values, trace.states[:count], *moments), tolerances(values))
    assert policy is not None
    has_greedy_step = behaviour is None or behaviour.has_greedy_step
    return Choices(run, policy, values, has_greedy_step, getattr(learner, "value_name", "estimate"))


def action_values(learner: Any, states: Sequence[Any]) -> Sequence[Any]:
    if hasattr(learner, "action_values"):
        rows: Sequence[Any] = learner.action_values(states)
        return rows
    table = learner.values
    return [table[state] for state in states]


def _history(run: EpisodicRun, model: Model, steps: int | None) -> _History:
    whole = len(run.trace)
    count = min(steps or whole, whole)
    history: _History | None = run.replays.get((model.learning, count)) or run.replays.get((model.learning, whole))
    if history and len(history.values) > count and is_online(history.learner):
        policy = history.policy and Policy(history.policy.probabilities[:count], history.policy.greedy[:count])
        return _History(history.learner, history.values[:count], policy)
    if history:
        return history
    learner = model.new_learner(run)
    behaviour = getattr(learner, "behaviour", None)
    if behaviour is not None and not behaviour.uses_values:
        return _History(learner, np.zeros((count, run.action_count)), None)
    learns_as_written = not (model.change.learner or model.change.trace or model.change.skips)
    has_shortcut = learns_as_written and behaviour is not None and hasattr(learner, "replay_values")
    if has_shortcut and (values := learner.replay_values(run.trace)) is not None:
        run.replays[model.learning, whole] = _History(learner, values, None)
        return _History(learner, values[:count], None)
    history = _record(run, model, learner, count if is_online(learner) else whole)
    run.replays[model.learning, len(history.values)] = history
    return history


def _record(run: EpisodicRun, model: Model, learner: Any, count: int) -> _History:
    if not hasattr(learner, "behaviour") and not hasattr(learner, "policy"):
        raise TypeError("To audit choices, the learner needs a `behaviour`, such as EpsilonGreedy(0.1), or a `policy`.")
    states, update = run.trace.states, learner.update
    first_row = action_values(learner, states[:1])[0]
    if np.ndim(first_row) != 1:
        raise CannotGrade(
            "To audit choices, the learner's `values[state]` must be a row with a value for each action, so a bandit's "
            "`values` has the shape (1, arms). Otherwise give the learner a method `action_values(states)`."
        )
    values = np.empty((count, len(first_row)))
    policies: list[Policy] | None = None if hasattr(learner, "behaviour") else []

    if is_online(learner) and policies is None:
        _record_steps(learner, states, _lessons_in_order(run, model, learner), values)
    else:
        row = 0
        for seen, lessons in _stretches(run, model, learner, count):
            known = values[row : row + len(seen)]
            known[...] = action_values(learner, seen)
            row += len(seen)
            if policies is not None:
                # Copies, since a learner may hand out views of tables that it goes on to change.
                policies.append(Policy(*map(np.array, learner.policy(seen, _tolerance(learner.values)))))
            for lesson in lessons:
                update(lesson)
    policy = Policy(*map(np.concatenate, zip(*policies, strict=True))) if policies else None
    return _History(learner, np.asfortranarray(values), policy)  # in that order, a maximum over actions is faster


def _record_steps(learner: Any, states: list[Any], lessons: Sequence[Sequence[Step]], values: Floats) -> None:
    """The same as the loop in `_record`, at a third of the cost. It is most of what an audit takes."""
    update, rows_of = learner.update, getattr(learner, "action_values", None)
    for row, state, steps in zip(range(len(values)), states, lessons, strict=False):
        values[row] = rows_of([state])[0] if rows_of else learner.values[state]
        for step in steps:
            update(step)


def _stretches(run: EpisodicRun, model: Model, learner: Any, count: int) -> Iterator[tuple[list[Any], Sequence[Any]]]:
    """The states that are met between one update and the next, and what is learnt after them."""
    if is_online(learner):
        seen = [[state] for state in run.trace.states[:count]]
    else:
        seen = [episode.states for episode in run.episodes]
    return zip(seen, _lessons_in_order(run, model, learner), strict=False)


def _lessons_in_order(run: EpisodicRun, model: Model, learner: Any) -> Sequence[Sequence[Any]]:
    """For each step or episode, what is learnt after its choices and before the next."""
    lessons = lessons_of(run, model, learner)
    in_order: list[tuple[Any, ...]] = list(zip(lessons))
    if model.change.skips:
        in_order = [() if lesson is None else (lesson,) for lesson in lessons]
    if not (is_online(learner) and getattr(learner, "chooses_early", False)):
        return in_order
    delayed: list[tuple[Any, ...]] = []
    waiting: tuple[Any, ...] = ()
    for own, is_last in zip(in_order, run.trace.is_last.tolist(), strict=True):
        delayed.append(waiting + own if is_last else waiting)
        waiting = () if is_last else own
    return delayed


def lessons_of(run: EpisodicRun, model: Model, learner: Any) -> Sequence[Step | RecordedEpisode | None]:
    """What the learner gets for each step or episode. None stands for one that it skips."""
    trace = run.trace
    for altered in model.change.trace:
        trace = altered(trace)
    if not model.change.skips:
        return trace.steps if is_online(learner) else trace.episodes
    kept: Bools = ~np.logical_or.reduce([skips(run) for skips in model.change.skips])
    if is_online(learner):
        return [step if keep else None for step, keep in zip(trace.steps, kept.tolist(), strict=True)]
    return list(map(_part_of, trace.episodes, np.split(kept, trace.starts[1:])))


def _part_of(episode: RecordedEpisode, kept: Bools) -> RecordedEpisode | None:
    parts: dict[str, Any] = {
        name: list(compress(getattr(episode, name), kept)) for name in ("states", "actions", "rewards")
    }
    return replace(episode, **parts) if kept.any() else None


# Values can be large, and both rounding and a student's `np.isclose` grow with them. Up to this size they do not count.
_SMALL = 4.0


def _tolerance(values: Any) -> float:
    sizes = np.abs(values)
    return TIE_TOLERANCE * float(sizes.max(initial=_SMALL, where=sizes < np.inf)) / _SMALL


def tolerances(values: Floats) -> float | Floats:
    """For each step, from the values that were seen up to then."""
    if values.min() >= -_SMALL and values.max() <= _SMALL:
        return TIE_TOLERANCE
    sizes = np.abs(values)
    largest = np.maximum.accumulate(sizes.max(axis=1, initial=_SMALL, where=sizes < np.inf))
    return TIE_TOLERANCE / _SMALL * largest[:, None]
