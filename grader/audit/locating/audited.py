"""Locates the fault that an audit has found: plays runs like the failed one, and looks at values, then at choices."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grader.audit.locating.choice_lines import wrong_chances_before, wrong_choice
from grader.audit.locating.own_table import own_table
from grader.audit.locating.recording import Recording
from grader.audit.locating.timeline import Comparison, due_after_each_step
from grader.audit.locating.value_lines import wrong_write
from grader.audit.locating.watching import watch
from grader.audit.objections import Objection
from grader.audit.replay import Model
from grader.audit.run import EpisodicRun
from grader.audit.tables import has_table, returned_table
from grader.audit.unknowns import choices_under
from grader.checks.test import Test
from grader.errors import Failure, FaultyLine, Wrong
from reference.arrays import Floats

_LOOKS = 40, 800  # about how many steps each plays. Most faults show within the first


@np.errstate(all="ignore")  # faulty tables hold anything
def locate(
    test: Test,
    failed: EpisodicRun,
    models: Sequence[Model],
    objection: Objection | None,
    has_wrong_result: Callable[[EpisodicRun], bool],
    blames_behaviour: bool = False,
    judges_choices: bool = False,
) -> FaultyLine | None:
    """`objection` is why the choices were refused. Without one, it was the values.

    With `blames_behaviour`, the test has named a mistake that leaves the values right. `judges_choices` says that
    the learner's behaviour binds the student, even where it is the values that failed.
    """
    play = failed.again or failed.shorter
    if play is None or not failed.planned:
        return None
    learner = models[0].new_learner(failed)
    uses_values = objection is None or getattr(getattr(learner, "behaviour", None), "uses_values", True)
    shapes = [_own_shape(np.shape(learner.values))] if uses_values else []
    for steps in _LOOKS:
        length = min(max(round(steps * failed.planned / len(failed.trace)), 2), failed.planned)
        try:
            run, recording = watch(test, lambda length=length: play(length), shapes)  # type: ignore[misc]
        except Failure:
            continue
        seen, is_to_the_end = _steps_seen(run, recording)
        fitting = list(models)
        if uses_values:
            owns = {model: _own(run, model, recording, seen, is_to_the_end) for model in models}
            fitting = [model for model, own in owns.items() if own and not own.departure]
            if not fitting and (departed := {model: own for model, own in owns.items() if own}):
                model = max(departed, key=lambda each: _how_far(departed[each]))
                rows = departed[model].rows_on_time
                # A wrong policy also spoils the values that depend on it, as through importance ratios.
                if judges_choices and (found := wrong_chances_before(choices_under(run, model), recording, rows, seen)):
                    return found
                found = wrong_write(run, recording, departed[model])
                return found and replace(found, refutes_diagnosis=blames_behaviour)
            fitting = [model for model in fitting if (own := owns[model]) and own.right_writes]
        if not fitting:
            continue
        if objection is None and is_to_the_end and has_wrong_result(run):
            return recording.blame_result("Your estimates were right in a short run. This line made a wrong result.")
        if objection and (failed.unjudged is None or run.unjudged is not None):
            views = [choices_under(run, model) for model in fitting]
            choices = max(views, key=lambda each: len(each) if (row := each.first_impossible()) is None else row)
            if found := wrong_choice(choices, recording, seen, objection, is_last_look=steps == _LOOKS[-1]):
                return found
    return None


def _own_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    return shape[1:] if len(shape) > 1 and shape[0] == 1 else shape  # a bandit has one state


def _steps_seen(run: EpisodicRun, recording: Recording) -> tuple[int, bool]:
    """How many of the run's steps were recorded with all that followed them, and whether the code was seen to end."""
    steps, actions = recording.steps, run.trace.actions.tolist()
    pairs = enumerate(zip(steps, actions, strict=False))
    agreeing = next((row for row, (step, action) in pairs if step.action not in (None, action)), len(actions))
    if recording.is_whole and len(steps) <= agreeing:
        return len(steps), True
    return max(min(agreeing, len(steps)) - 1, 0), False


def _own(run: EpisodicRun, model: Model, recording: Recording, seen: int, is_to_the_end: bool) -> Comparison | None:
    if not seen:
        return None
    due = due_after_each_step(run, model, recording, seen)
    return own_table(recording, due, _result(run, model) if is_to_the_end else None)


def _result(run: EpisodicRun, model: Model) -> Floats | None:
    try:
        return returned_table(run, model, model.new_learner(run)) if has_table(run) else None
    except Wrong:
        return None


def _how_far(own: Comparison) -> tuple[int, int]:
    """A reading that is wrong for this code departs sooner than the one that the student meant."""
    assert own.departure
    return own.departure[0], own.right_writes
