"""The one audit: could a correct learner have made these choices, and learnt these values?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grader.audit import exhibits
from grader.audit.free_settings import FreeOrder, FreeSetting
from grader.audit.objections import Objection, examine
from grader.audit.own_faults import refuse_broken_probabilities, refuse_random_learner
from grader.audit.readings import checked_against, names_the_order
from grader.audit.replay import Model, learnt, replay
from grader.audit.run import EpisodicRun, expect_episodes, expect_length
from grader.audit.suspects import explaining
from grader.audit.tables import Compare, has_table, table_difference
from grader.audit.unknowns import choices_under, hangs_on_a_near_tie, nearest_learner, never_explored
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.test import Test
from grader.errors import Diagnosis, Failure, FaultyLine, Wrong
from reference.changes import Change, acting_with, learning_with
from reference.policies import Policy

# Plays fresh runs that tell a suspected mistake from its lookalikes. It gets that mistake and the run that failed.
Confirm = Callable[[Test, Mistake[Any], EpisodicRun], Sequence[EpisodicRun]]
Reading = Mapping[str, Any] | Change

_NEAR_TIE = (
    "In this run, the values depend on which of two nearly equal actions counts as the greedy one. Rounding may be all "
    "that differs, so a person has to judge it."
)
_NEVER_EXPLORED = "Your code never explored in this test. That costs no points, since you choose ε."

# A doubtful run is played again this many times as long, and so on while the doubt lasts.
_LONGER_LOOKS = (3, 9)


@dataclass(frozen=True)
class EpisodicAudit:
    """Holds runs against a learner. Each method raises `Wrong` if they differ.

    - `model(run)` makes that `Learner` afresh.
    - `value_mistakes` are recognised from the returned table, and `choice_mistakes` from the actions. The model of each
      is a `Change`, or another function like `model`.
    - `readings` lists the ways in which the task may rightly be read, each as settings of the learner or as a `Change`.
      One of them must fit all the runs of a call. Choosing the next action before or after the update needs no
      readings: both pass, unless the driver, the learner, a reading or a mistake sets `chooses_early`.
    - `free` lists the settings that the student chooses, each a `FreeEpsilon` or a `FreeConstant`.
    - `tolerated` lists changes that `values` lets pass, because another test judges them.
    - `confirm_values` and `confirm_choices` are functions `(test, mistake, failed_run)` that play fresh runs. A mistake
      is then named only if it explains those too.
    - `compare(run, learner)` replaces the comparison of the returned table: it gives a message, or None if all is well.
    - `symbol` is what messages call that table. `draws_curve=False` leaves the learning curve out of the report.
    """

    model: Callable[[EpisodicRun], Any]
    value_mistakes: Sequence[Mistake[Any]] = ()
    choice_mistakes: Sequence[Mistake[Any]] = ()
    readings: Sequence[Reading] = ({},)
    tolerated: Sequence[Change] = ()
    confirm_values: Confirm | None = None
    confirm_choices: Confirm | None = None
    compare: Compare | None = None
    symbol: str = "Q"
    draws_curve: bool = True
    free: Sequence[FreeSetting] = ()

    def everything(self, test: Test, *runs: EpisodicRun) -> None:
        """The runs must have their full length, and both their values and their choices must be right."""
        expect_episodes(*runs)
        self._judge_choices(test, runs, self._judge_values(test, runs))

    def values(self, test: Test, *runs: EpisodicRun) -> None:
        """The code must return what the learner makes of its experience, however its actions were chosen."""
        _expect_play(runs)
        self._judge_values(test, runs)

    def choices(self, test: Test, *runs: EpisodicRun) -> None:
        """The actions must follow the learner's behaviour.

        A known mistake in the values should cost no more than its own test. If one explains what the code returned,
        the actions are held against those values.
        """
        _expect_play(runs)
        models = self._correct_models()
        if not any(map(has_table, runs)):
            self._judge_choices(test, runs, models)
            return
        understood = [model for model in models if self._gives_the_results(model, runs)] or [
            mistake.model
            for mistake in _applied(self.value_mistakes, models)
            if self._gives_the_results(mistake.model, runs)
        ]
        # Values that are not understood make greedy steps look like faults of exploration, so none is named then.
        self._judge_choices(test, runs, understood or models, can_name=bool(understood))

    def learnt(self, run: EpisodicRun, change: Change | None = None) -> Any:
        """The learner at the end of the run, for checks of your own. It is the correct one, unless given a `change`."""
        return learnt(run, self._correct_models()[0].changed_by(change or Change()))

    def policy(self, run: EpisodicRun) -> Policy:
        """The correct learner's policy before each step of the run, for checks of your own."""
        return replay(run, self._correct_models()[0]).policy

    def locate(self, test: Test, run: EpisodicRun) -> FaultyLine | None:
        """For a `Wrong` of your own: the line at which the values go wrong in a run like this one."""
        return self._locate(test, run, self._correct_models(), None, False)

    def _correct_models(self) -> list[Model]:
        changes = [_as_change(reading) for reading in self.readings]
        is_order_fixed = names_the_order([*changes, *(mistake.model for mistake in self.choice_mistakes)])
        free = (*self.free, *([] if is_order_fixed else [FreeOrder()]))
        return [Model(checked_against(self.readings, self.model), change, free) for change in changes]

    def _show_curve(self, test: Test, run: EpisodicRun, model: Model) -> None:
        if self.draws_curve:
            test.draw_curve = lambda: exhibits.learning_curve(run, model)

    def _difference(self, model: Model, run: EpisodicRun) -> str | None:
        learner = nearest_learner(run, model)
        return self.compare(run, learner) if self.compare else table_difference(run, model, learner, self.symbol)

    def _gives_the_results(self, model: Model, runs: Sequence[EpisodicRun]) -> bool:
        # Most models do not fit, and the shortest run shows that soonest.
        return not any(self._difference(model, run) for run in sorted(runs, key=lambda run: len(run.trace)))

    def _judge_values(self, test: Test, runs: Sequence[EpisodicRun]) -> list[Model]:
        """Returns the readings that give the returned values."""
        models = self._correct_models()
        self._show_curve(test, runs[0], models[0])
        if fitting := [model for model in models if self._gives_the_results(model, runs)]:
            return fitting
        lenient = [model.changed_by(change) for change in self.tolerated for model in models]
        for model in lenient:
            if self._gives_the_results(model, runs):
                return [model]
        failed, message = next((run, found) for run in runs if (found := self._difference(models[0], run)))
        refuse_random_learner(failed, models[0])
        cause = self._cause_of_values(test, runs, failed, models)
        wrong = Wrong(message, cause)
        if cause is None and hangs_on_a_near_tie(failed, models[0]):
            wrong.doubt = _NEAR_TIE
        with failed.shown_on_failure():
            raise self._locating(wrong, failed, [*models, *lenient])

    def _locating(
        self, wrong: Wrong, run: EpisodicRun, models: list[Model], objection: Objection | None = None
    ) -> Wrong:
        named = [each.model for each in self.choice_mistakes if wrong.diagnosis and each.name == wrong.diagnosis.name]
        learnings = {models[0].changed_by(each).learning for each in named if objection}
        wrong.locate = lambda test: self._locate(test, run, models, objection, learnings == {models[0].learning})
        return wrong

    def _locate(
        self, test: Test, failed: EpisodicRun, models: list[Model], objection: Objection | None, blames_behaviour: bool
    ) -> FaultyLine | None:
        from grader.audit.locating import audited  # correct work does without it

        judges_choices = bool(objection or self.choice_mistakes)

        def has_wrong_result(run: EpisodicRun) -> bool:
            return all(self._difference(model, run) for model in models)

        return audited.locate(test, failed, models, objection, has_wrong_result, blames_behaviour, judges_choices)

    def _cause_of_values(
        self, test: Test, runs: Sequence[EpisodicRun], failed: EpisodicRun, models: list[Model]
    ) -> Diagnosis | None:
        suspects = _applied(self.value_mistakes, models) if test.explains_failure else []
        # A mistake that does not apply to some runs fits those, so the one that failed clears most suspects soonest.
        for evidence in ([failed], runs):
            suspects = [each for each in suspects if self._gives_the_results(each.model, evidence)]
        fresh = _played(self.confirm_values, test, suspects[0], failed) if suspects else None
        return None if fresh is None else diagnose(suspects, lambda model: self._gives_the_results(model, fresh))

    def _judge_choices(
        self, test: Test, runs: Sequence[EpisodicRun], models: list[Model], can_name: bool = True
    ) -> None:
        rate, objections = test.spend(), []
        # A correct solution fails only if its own reading is refuted, so each reading may have the whole rate.
        for model in models:
            if (objection := _objection(test, runs, model, rate)) is None:
                self._show_curve(test, runs[0], model)
                if never_explored(runs, model) and _NEVER_EXPLORED not in test.notes:
                    test.note(_NEVER_EXPLORED)
                return
            objections.append(objection)
        objection = max(objections, key=lambda each: _how_far(each, runs))
        failed = objection.choices.run
        refuse_random_learner(failed, models[0])
        refuse_broken_probabilities(objection.choices)
        self._show_curve(test, failed, models[0])
        if objection.row is not None:
            test.steps = exhibits.steps_around(objection.choices, objection.row)
        if can_name:
            evidence = runs if failed in runs else [*runs, failed]
            cause = self._cause_of_choices(test, evidence, objection, models) or objection.cause
            wrong = Wrong(objection.message, cause)
        else:
            wrong = Wrong(f"{objection.message} The returned values are wrong too, which may be the cause.")
            wrong.doubt = _NEAR_TIE if hangs_on_a_near_tie(failed, models[0]) else ""
        with failed.shown_on_failure():
            raise self._locating(wrong, failed, models, objection)

    def _cause_of_choices(
        self, test: Test, runs: Sequence[EpisodicRun], objection: Objection, models: list[Model]
    ) -> Diagnosis | None:
        if not test.explains_failure:
            return None
        fits = explaining(_applied(self.choice_mistakes, models), runs, objection)
        if fits and self.confirm_choices:
            fresh = _played(self.confirm_choices, test, max(fits, key=fits.__getitem__), objection.choices.run)
            if fresh is None:
                return None
            if fresh:
                views = ([choices_under(run, model) for run in fresh] for model in models)
                shows_again = all(examine(view, FIT_LEVEL).objection for view in views)
                fits = explaining(list(fits), [*runs, *fresh], objection) if shows_again else {}
        return diagnose((Mistake(each.name, each.text, score) for each, score in fits.items()), float)


def _as_change(reading: Reading) -> Change:
    if isinstance(reading, Change):
        return reading
    change = Change()
    for name, value in reading.items():
        change += learning_with(**{name: value}) + acting_with(**{name: value})
    return change


def _applied(mistakes: Sequence[Mistake[Any]], models: Sequence[Model]) -> list[Mistake[Model]]:
    return [Mistake(each.name, each.text, model.changed_by(each.model)) for each in mistakes for model in models]


def _expect_play(runs: Sequence[EpisodicRun]) -> None:
    for run in runs:
        expect_length(run, exactly=False)


def _played(
    confirm: Confirm | None, test: Test, mistake: Mistake[Any], failed: EpisodicRun
) -> Sequence[EpisodicRun] | None:
    """None if the student's code failed in them."""
    try:
        runs = confirm(test, mistake, failed) if confirm else ()
        _expect_play(runs)
    except Failure:
        return None
    return runs


def _objection(test: Test, runs: Sequence[EpisodicRun], model: Model, false_fail_rate: float) -> Objection | None:
    """Half of the rate goes to these runs, and the other half to the longer looks that they might lead to."""
    objection, doubtful = examine([choices_under(run, model) for run in runs], false_fail_rate / 2)
    rate_of_a_look = false_fail_rate / 2 / len(runs) / len(_LONGER_LOOKS)
    for choices in doubtful:
        for factor in _LONGER_LOOKS:
            if (longer := _longer(test, choices.run, factor)) is None:
                break
            objection, still_doubtful = examine([choices_under(longer, model)], rate_of_a_look)
            if objection:
                return objection
            if not still_doubtful:
                break
    return objection


def _longer(test: Test, run: EpisodicRun, factor: int) -> EpisodicRun | None:
    """None if it cannot be had. A look that the author did not plan must not cost a slow solution its time limit."""
    if not (run.again and run.planned):
        return None
    cpu_used, wall_used = test.student.time_used()  # in the whole test, which is more than this run took
    with test.student.overtime() as (cpu_left, wall_left):
        if factor * cpu_used >= cpu_left or factor * wall_used >= wall_left:
            return None
        try:
            longer = run.again(run.planned * factor)
            _expect_play([longer])
        except Failure:
            return None
    return longer


def _how_far(objection: Objection, runs: Sequence[EpisodicRun]) -> tuple[int, int]:
    """An earlier step may be right under the reading that lasts longest, so that one's objection is shown."""
    if objection.row is None or objection.choices.run not in runs:
        return len(runs), 0
    return runs.index(objection.choices.run), objection.row
