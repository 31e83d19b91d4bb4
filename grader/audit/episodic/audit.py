"""Could a correct learner have made these choices, and learnt these values, from these episodes?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from grader.audit.episodic.exhibits import learning_curve, steps_table
from grader.audit.episodic.replay import EstimatorModel, LearnerModel, Replay, learnt, replay
from grader.checks.choices import Choices
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.evalues import Tally, refuting, tally
from grader.checks.hosting import EpisodicRun
from grader.checks.test import Test
from grader.checks.values import close, numbers
from grader.errors import Diagnosis, Failure, Wrong
from grader.sandbox.student import called_with
from reference.policies import Policy

# How a mistaken learner would have acted, with the values that the replay shows.
Rule = Callable[[Replay], Policy]
# Plays fresh runs, which tell the mistakes that fit so far from one another and from their lookalikes.
Confirm = Callable[[Test], Sequence[EpisodicRun]]

_Model = TypeVar("_Model")
_QUOTED_STEPS = 10


def _no_more_runs(test: Test) -> Sequence[EpisodicRun]:
    return ()


class _Objection(NamedTuple):
    number: int  # of the run
    message: str
    row: int | None = None  # of an impossible action


@dataclass(frozen=True)
class EpisodicAudit:
    """Holds runs from `play_episodes` against a learner. Each method raises `Wrong` if they differ.

    `model(run)` makes that learner afresh; `replay.Learner` says what it needs. For `values` alone it needs no policy.
    """

    model: Callable[[EpisodicRun], Any]
    value_mistakes: Sequence[Mistake[Any]] = ()  # other models
    choice_mistakes: Sequence[Mistake[Rule]] = ()
    confirm_values: Confirm = _no_more_runs
    confirm_choices: Confirm = _no_more_runs
    free_starts: bool = False  # any first action will do, as under exploring starts
    symbol: str = "Q"

    def everything(self, test: Test, *runs: EpisodicRun) -> None:
        expect_episodes(*runs)
        self._show_curve(test, runs[0])
        self.values(test, *runs)
        self.choices(test, *runs)

    def values(self, test: Test, *runs: EpisodicRun) -> None:
        """`main` must return what the learner makes of its episodes, however their actions were chosen."""
        for run in runs:
            with called_with(run.flags):
                _expect_play(run)
                expected = learnt(run, self.model)
                returned = numbers(run.returned, expected.shape, "The result of `main`")
                if (agree := close(returned, expected)).all():
                    continue
                entry = tuple(np.argwhere(~agree)[0].tolist())
                message = (
                    f"`main` returned {self.symbol}{list(entry)} = {returned[entry]:.5f}, but its episodes give "
                    f"{expected[entry]:.5f}. Entries that differ: {np.count_nonzero(~agree)} of {agree.size}."
                )
                cause = _cause(self.value_mistakes, runs, lambda: self.confirm_values(test), _returns_values_of)
                raise Wrong(message + _quoted(run), cause)

    def choices(self, test: Test, *runs: EpisodicRun) -> None:
        """The actions must follow the learner's policy.

        A known mistake in the values should cost no more than its own test. If one explains what `main` returned, the
        actions are held against those values.
        """
        for run in runs:
            with called_with(run.flags):
                _expect_play(run)
        models = [self.model, *(mistake.model for mistake in self.value_mistakes)]
        own = next((model for model in models if _returns_values_of(runs, model)), None)
        replays = [replay(run, own or self.model) for run in runs]
        views = [self._view(each, each.choices.policy) for each in replays]
        objection = _objection(replays, views, test.spend())
        self._show_curve(test, runs[objection.number if objection else 0])
        if objection is None:
            return
        number, message, row = objection
        if row is not None:
            test.steps = steps_table(replays[number], views[number], row)
        # Values that are not understood make greedy steps look like faults of exploration.
        known = own or (self.model if all(run.returned is None for run in runs) else None)
        cause = self._choice_cause(test, replays, known) if known else None
        with called_with(runs[number].flags):
            raise Wrong(message, cause)

    def _choice_cause(self, test: Test, replays: Sequence[Replay], model: LearnerModel) -> Diagnosis | None:
        def more() -> list[Replay]:
            runs = self.confirm_choices(test)
            for run in runs:
                _expect_play(run)
            return [replay(run, model) for run in runs]

        return _cause(self.choice_mistakes, replays, more, self._fit)

    def _fit(self, replays: Sequence[Replay], rule: Rule) -> float | None:
        likelihood = 0.0
        for each in replays:
            view = self._view(each, rule(each))
            if view.first_impossible() is not None or refuting(_tallies(each, view), FIT_LEVEL / len(replays)):
                return None
            likelihood += view.log_likelihood()
        return likelihood

    def _view(self, played: Replay, policy: Policy) -> Choices:
        if self.free_starts:
            first = (played.steps == 0)[:, None]
            policy = Policy(np.where(first, 1 / policy.greedy.shape[1], policy.probabilities), policy.greedy | first)
        return replace(played.choices, policy=policy)

    def _show_curve(self, test: Test, run: EpisodicRun) -> None:
        # Where the student picks the starts, the reference has none to play from.
        test.draw_curve = lambda: learning_curve(run, None if self.free_starts else self.model)


def expect_episodes(*runs: EpisodicRun) -> None:
    """Each run must have as many episodes as its flag `episodes` asks, if it has that flag."""
    for run in runs:
        with called_with(run.flags):
            _expect_play(run, exactly=True)


def _expect_play(run: EpisodicRun, exactly: bool = False) -> None:
    """Unless `exactly`, the count may be a little off, so that this fault need not cost every test."""
    played, wanted = len(run.episodes), run.flags.get("episodes")
    if not played:
        raise Wrong(
            "`main` played no episode. It should call env.reset() and env.step() on the `env` that it is given."
        )
    if wanted is None:
        return
    if played != wanted and (exactly or played < 0.9 * wanted - 1):
        raise Wrong(f"`main` played {played} episodes instead of {wanted}.")
    for number, episode in enumerate(run.episodes, start=1):
        if not episode.over:
            raise Wrong(f"`main` left episode {number} after step {len(episode.actions)}, before it had ended.")


def _quoted(run: EpisodicRun) -> str:
    """An episode that is short enough to work through on paper."""
    episode = run.episodes[0]
    if len(run.episodes) > 1 or len(episode.actions) > _QUOTED_STEPS:
        return ""
    steps = zip(episode.states, episode.actions, episode.rewards, strict=True)
    return "\nIts steps, as (state, action, reward): " + ", ".join(f"({s}, {a}, {r:.4f})" for s, a, r in steps)


def _returns_values_of(runs: Sequence[EpisodicRun], model: EstimatorModel) -> bool:
    # Most models do not fit, and the shortest run shows that soonest.
    for run in sorted(runs, key=lambda run: len(run.episodes)):
        expected = learnt(run, model)
        try:
            returned = numbers(run.returned, expected.shape, "")
        except Wrong:
            return False
        if not (close(returned, expected) | np.isnan(returned) & np.isnan(expected)).all():
            return False
    return True


def _cause(
    mistakes: Sequence[Mistake[_Model]],
    evidence: Sequence[Any],
    more: Callable[[], Sequence[Any]],
    fit: Callable[[Sequence[Any], _Model], float | bool | None],
) -> Diagnosis | None:
    """The mistake that explains the evidence, and `more` of it too."""
    suspects = [each for each in mistakes if diagnose([each], lambda model: fit(evidence, model))]
    if not suspects:
        return None
    try:
        everything = [*more(), *evidence]
    except Failure:
        return None
    return diagnose(suspects, lambda model: fit(everything, model))


def _tallies(played: Replay, view: Choices) -> list[Tally]:
    """Spans are of episodes. A span of steps would begin at a time that later actions decide, which no bet may do."""
    chances = (view.policy.probabilities * ~view.policy.greedy).sum(axis=1)
    if count := played.run.flags.get("episodes"):
        spans = [(0, count), (0, count // 2), (count // 2, count), (0, count // 8), (count - count // 8, count)]
    else:  # how many there are may then depend on later actions too
        spans = [(first, len(played.run.episodes)) for first in (0, 10, 100)]
    occasions = [(f"In episodes {a + 1} to {b}", (a <= played.episodes) & (played.episodes < b)) for a, b in spans]
    occasions.append(("On the first step of an episode", played.steps == 0))
    event = "you chose an action other than the best"
    own = [tally(f"{when}, {event}", chances * among, view.explored) for when, among in occasions]
    return own + [each for each in view.tallies() if not each.event.startswith("In steps")]


def _objection(replays: Sequence[Replay], views: Sequence[Choices], false_fail_rate: float) -> _Objection | None:
    for number, (played, view) in enumerate(zip(replays, views, strict=True)):
        if (row := view.first_impossible()) is not None:
            episode, step = played.episodes[row], played.steps[row]
            message = (
                f"Episode {episode + 1}, step {step + 1}: you took action {view.actions[row]} in state "
                f"{played.run.episodes[episode].states[step]}, but your experience so far makes {view.contrast(row)}."
            )
            return _Objection(number, message, row)
    # Each run is a bet of its own. A student who reseeds with a constant repeats the same draws in every call.
    for number, (played, view) in enumerate(zip(replays, views, strict=True)):
        if found := refuting(_tallies(played, view), false_fail_rate / len(replays)):
            return _Objection(number, str(found))
    return None
