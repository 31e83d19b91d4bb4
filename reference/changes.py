"""A mistake as a small change to a correct learner, so that one definition serves every algorithm that it fits."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from types import MethodType
from typing import Any, Generic, TypeVar

from reference.arrays import Bools
from reference.trace import Trace

Model = TypeVar("Model")
# Alters a learner or a behaviour in place. The second argument is the run that is being audited.
Edit = Callable[[Any, Any], None]
# The settings that a learner need not have, and that a change can give it.
OPTIONAL_MEMBERS = {"online": False, "chooses_early": False, "value_name": "estimate"}


@dataclass(frozen=True)
class Mistake(Generic[Model]):
    """A known bug: its name, what to tell the student, and a model of it.

    Several may share a name, such as one for each value that could be hard-coded. Students see `text` on hidden tests
    too, so it must not quote a test's inputs.
    """

    name: str
    text: str
    model: Model


def mistakes(name: str, text: str, *models: Model) -> list[Mistake[Model]]:
    """One mistake that comes in several forms."""
    return [Mistake(name, text, model) for model in models]


def named(known: Iterable[Mistake[Model]], *names: str) -> list[Mistake[Model]]:
    """Those of the known mistakes that have one of these names."""
    chosen = [mistake for mistake in known if mistake.name in names]
    if missing := set(names) - {mistake.name for mistake in chosen}:
        raise ValueError(f"There is no mistake '{min(missing)}' in the list.")
    return chosen


def renamed(known: Iterable[Mistake[Model]], **new_names: str) -> list[Mistake[Model]]:
    """The same mistakes, some of them under the names that an assignment prefers: `old_name="new_name"`."""
    return [replace(mistake, name=new_names.get(mistake.name, mistake.name)) for mistake in known]


@dataclass(frozen=True)
class Change:
    """How a faulty solution differs from the correct learner. Changes can be added together with `+`.

    Make one with `learning_with`, `acting_with`, `seeing` or `skipping`.
    """

    learner: tuple[Edit, ...] = ()
    behaviour: tuple[Edit, ...] = ()
    trace: tuple[Callable[[Trace], Trace], ...] = ()
    skips: tuple[Callable[[Any], Bools], ...] = ()
    learner_members: tuple[str, ...] = ()  # the names that it replaces in any learner
    behaviour_members: tuple[str, ...] = ()

    def __add__(self, other: "Change") -> "Change":
        return Change(
            self.learner + other.learner,
            self.behaviour + other.behaviour,
            self.trace + other.trace,
            self.skips + other.skips,
            self.learner_members + other.learner_members,
            self.behaviour_members + other.behaviour_members,
        )

    def when(self, holds: Callable[[Any], object]) -> "Change":
        """The same, except that it alters a learner only if `holds(learner)`."""

        def edit_if_it_holds(learner: Any, run: Any) -> None:
            if holds(learner):
                for edit in self.learner:
                    edit(learner, run)

        return replace(self, learner=(edit_if_it_holds,), learner_members=())


def learning_with(**members: Any) -> Change:
    """A learner with these settings or methods replaced, as in `learning_with(gamma=1.0)`.

    For a setting, a function makes the new value from the old: `step_size=lambda alpha: 1 - alpha`. For a method, the
    function gets the learner as its first argument. A learner that lacks one of the members is left as it is, so that
    one mistake can serve several kinds. `online`, `chooses_early` and `value_name` can be set on any learner.
    """

    def edit(learner: Any, run: Any) -> None:
        for name in members.keys() & OPTIONAL_MEMBERS:
            if not hasattr(learner, name):
                setattr(learner, name, OPTIONAL_MEMBERS[name])
        replace_members(learner, members)

    return Change(learner=(edit,), learner_members=tuple(members))


def acting_with(**members: Any) -> Change:
    """The same as `learning_with`, for the learner's behaviour: `acting_with(temperature=lambda tau: 1 / tau)`."""
    return Change(
        behaviour=(lambda behaviour, run: replace_members(behaviour, members),), behaviour_members=tuple(members)
    )


def seeing(altered: Callable[[Trace], Trace]) -> Change:
    """A learner that learns from `altered(trace)`, which must have as many steps, such as with its rewards shifted."""
    return Change(trace=(altered,))


def skipping(steps: Callable[[Any], Bools]) -> Change:
    """A learner that does not learn from the steps that `steps(run)` marks: `lambda run: run.trace.is_last`."""
    return Change(skips=(steps,))


def replace_members(target: Any, members: Mapping[str, Any]) -> None:
    if not all(hasattr(target, name) for name in members):
        return
    for name, new in members.items():
        old = getattr(target, name)
        if inspect.ismethod(old):
            setattr(target, name, MethodType(new, target))
        else:
            setattr(target, name, new(old) if callable(new) else new)
