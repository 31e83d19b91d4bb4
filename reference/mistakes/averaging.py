"""Mistakes in keeping a table of estimates, whether those average rewards or returns."""

import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from reference.averages import Averager, Entry
from reference.changes import Change, Mistake, learning_with, replace_members
from reference.mistakes.choosing import TIES_AT_RANDOM, TIES_TO_THE_FIRST
from reference.mistakes.words import USUAL_RATES, VALUES, Words

_AVERAGE = "The average moves by 1/n, where n counts the {target}s of this estimate alone, this one included."
_CONSTANT = "With a constant step size, every update is Q += alpha * ({target} - Q)."


def _averages(learner: Any) -> bool:
    return isinstance(learner, Averager) and not learner.step_size


def _has_constant_step(learner: Any) -> bool:
    return isinstance(learner, Averager) and bool(learner.step_size) and type(learner).rate is Averager.rate


def _averaging_by(size: Callable[[int], float]) -> Change:
    """The plain average moves by `size(count)`."""
    return learning_with(rate=lambda self, count, entry: size(count)).when(_averages)


def _stepping_by(size: Callable[[float, int], float]) -> Change:
    """A constant step size becomes `size(alpha, count)`."""
    return learning_with(rate=lambda self, count, entry: size(self.step_size, count)).when(_has_constant_step)


def counting_by(key: Callable[[Entry], Any], start: int = 0) -> Change:
    """One count serves all the entries that have the same `key`."""

    def edit(learner: Any, run: Any) -> None:
        counts: Counter[Any] = Counter()

        def rate(self: Averager, count: int, entry: Entry) -> Any:
            counts[key(entry)] += 1
            return type(self).rate(self, start + counts[key(entry)], entry)

        replace_members(learner, {"rate": rate})

    return Change(learner=(edit,))


def _updating_to(rule: Callable[[Averager, float, float, float], float]) -> Change:
    """The new value is `rule(learner, estimate, target, rate)`."""

    def learn(self: Averager, entry: Entry, target: float) -> None:
        self.counts[entry] += 1
        self.values[entry] = rule(self, self.values.item(entry), target, self.rate(self.counts.item(entry), entry))

    return learning_with(learn=learn)


def _constantly(value: float) -> Callable[..., float]:
    return lambda *_: value


def average_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """Mistakes in the plain average."""
    return [
        *words.fit(
            "counts_start_at_one",
            "counts that start at 1 instead of 0. " + _AVERAGE,
            _averaging_by(lambda count: 1 / (count + 1)),
        ),
        *words.fit(
            "count_raised_twice",
            "a count that rises twice for each {target}. " + _AVERAGE,
            _averaging_by(lambda count: 1 / (2 * count)),
            _averaging_by(lambda count: 1 / (2 * count - 1)),
        ),
        *words.fit(
            "count_raised_late",
            "a count that rises after the update. " + _AVERAGE,
            _averaging_by(lambda count: 1 / max(count - 1, 1)),
        ),
        *words.fit(
            "one_count_for_all_{action}s",
            "one count for all {action}s together. " + _AVERAGE,
            *(counting_by(lambda entry: entry[:-1], start).when(_averages) for start in (0, 1)),
        ),
        *words.fit(
            "keeps_last_{target}",
            "an estimate that is just the last {target}. " + _AVERAGE,
            _averaging_by(_constantly(1.0)),
        ),
        *words.fit(
            "never_averages",
            "a constant step size, where the plain average is asked for. " + _AVERAGE,
            *(_averaging_by(_constantly(size)) for size in USUAL_RATES),
        ),
        *words.fit(
            "sums_{target}s",
            "estimates that add {target}s up without taking the old estimate off. " + _AVERAGE,
            _updating_to(lambda self, estimate, target, rate: estimate + target).when(_averages),
            _updating_to(lambda self, estimate, target, rate: estimate + rate * target).when(_averages),
            _updating_to(lambda self, estimate, target, rate: estimate + rate * target),
        ),
    ]


def step_size_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """Mistakes in a constant step size. The first two fit any learner with a `step_size`."""
    return [
        *words.fit(
            "alpha_hard_coded",
            "a step size that does not come from {prefix}alpha.",
            *(learning_with(step_size=lambda alpha, size=size: size if alpha else 0.0) for size in USUAL_RATES),
        ),
        *words.fit(
            "alpha_weights_swapped",
            "a step size of 1 - alpha. " + _CONSTANT,
            _stepping_by(lambda alpha, count: 1 - alpha),
            learning_with(step_size=lambda alpha: 1 - alpha).when(lambda learner: not isinstance(learner, Averager)),
        ),
        *words.fit(
            "ignores_alpha",
            "plain averaging, whatever alpha is. " + _CONSTANT,
            learning_with(rate=lambda self, count, entry: 1 / count),
            _stepping_by(lambda alpha, count: 1 / count),
        ),
        *words.fit(
            "first_step_size_is_one",
            "a first update with step size 1. " + _CONSTANT,
            _stepping_by(lambda alpha, count: alpha if count > 1 else 1),
        ),
        *words.fit(
            "alpha_divided_by_count",
            "a step size of alpha / n. " + _CONSTANT,
            _stepping_by(lambda alpha, count: alpha / count),
        ),
    ]


def _go_on_from_earlier_calls(learner: Any, run: Any) -> None:
    earlier_runs: list[Any] = []
    while run.previous and run.previous.action_count == run.action_count:
        run = run.previous
        earlier_runs.insert(0, run)
    if earlier_runs:
        learner.values[...] = earlier_runs[0].flags.get("initial", 0.0)
    for step in itertools.chain.from_iterable(earlier.trace.steps for earlier in earlier_runs):
        learner.update(step)


def start_mistakes(words: Words) -> list[Mistake[Change]]:
    """Mistakes in where the estimates of a step-by-step learner start."""
    return [
        *words.fit(
            "ignores_initial",
            "estimates that start at 0. They should start at {prefix}initial.",
            learning_with(values=np.zeros_like),
        ),
        *words.fit(
            "state_kept_between_calls",
            "estimates left over from the last call. Create them afresh in each.",
            Change(learner=(_go_on_from_earlier_calls,)),
        ),
    ]


def _learn_on_greedy_steps_only(learner: Any, run: Any) -> None:
    """Where the environment tossed the coin it is known. Elsewhere, a step that took the best action was greedy."""
    rows = itertools.count()

    def update(self: Any, step: Any) -> None:
        row, values = next(rows), self.values[step.state].tolist()
        is_known = run.coin is not None and run.coin.asked[row]
        was_greedy = run.coin.said_greedy[row] if is_known else values[step.action] == max(values)
        if was_greedy:
            type(self).update(self, step)

    replace_members(learner, {"update": update})


def greedy_update_mistakes(words: Words) -> list[Mistake[Change]]:
    """Mistakes of a step-by-step ε-greedy learner that leave many estimates tied."""
    whole_numbers = learning_with(values=np.trunc) + _updating_to(
        lambda self, estimate, target, rate: int(estimate + rate * (target - estimate))
    )
    skipped_updates = Change(learner=(_learn_on_greedy_steps_only,))
    return [
        *words.fit(
            "integer_estimates",
            "estimates that are cut to whole numbers. Keep them in an array of floats.",
            whole_numbers + TIES_TO_THE_FIRST,
        ),
        *words.fit(
            "no_update_when_exploring",
            "estimates that change only on greedy steps. Learn from every {target}.",
            skipped_updates + TIES_TO_THE_FIRST,
            skipped_updates + TIES_AT_RANDOM,
        ),
    ]
