"""Mistakes that belong to one strategy: random, decaying ε, UCB, gradient, and the unbiased step size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference.arrays import Floats, Ints
from reference.bandits import UnbiasedStep, UpperConfidenceBound
from reference.behaviour import DecayingEpsilonGreedy, Situations
from reference.changes import Change, Mistake, acting_with, learning_with, replace_members
from reference.mistakes.averaging import counting_by
from reference.mistakes.choosing import drawing_by
from reference.mistakes.words import ARM_CHOICES, Words

_BOUND = "The bound is Q + c * sqrt(ln t / N), where t counts this call's steps and N the arm's pulls."
_SCHEDULE = "After each step, epsilon becomes max(epsilon * decay, epsilon_min)."
_GRADIENT = "The pulled arm moves by alpha * (R - baseline) * (1 - pi), each other by -alpha * (R - baseline) * pi."
_TRACE = "Each arm has its own trace, which starts at 0 and moves by alpha * (1 - trace) just before it is used."


def random_mistakes(words: Words = ARM_CHOICES) -> list[Mistake[Change]]:
    return [
        *words.fit(
            "never_pulls_last_arm",
            "a draw that leaves out the last arm; np.random.randint(n) already stops below n.",
            drawing_by(lambda chances: chances * (np.arange(chances.shape[1]) < chances.shape[1] - 1)),
        ),
        *words.fit(
            "never_pulls_first_arm",
            "a draw that leaves out arm 0.",
            drawing_by(lambda chances: chances * (np.arange(chances.shape[1]) > 0)),
        ),
    ]


def _schedule(rule: Callable[[float, float, float, Ints], Any]) -> Change:
    """ε follows `rule(epsilon, decay, floor, finished_steps)`."""
    return acting_with(rate=lambda self, situations: rule(self.epsilon, self.decay, self.floor, situations.steps))


def _decay_only_when_exploring(behaviour: DecayingEpsilonGreedy, run: Any) -> None:
    def rate(self: DecayingEpsilonGreedy, situations: Situations) -> Floats:
        choices, arms = situations.values.shape
        explored = situations.values[np.arange(choices), run.trace.actions[:choices]] < situations.values.max(axis=1)
        # Exploring steps that hit the best arm cannot be seen, so they are counted by their share.
        exploring_steps = (explored.cumsum() - explored) * arms // (arms - 1)
        return type(self).rate(self, situations._replace(steps=exploring_steps))

    replace_members(behaviour, {"rate": rate})


def _capped_at_once(epsilon: float, decay: float, floor: float, steps: Ints) -> Any:
    return np.where(steps == 0, epsilon, min(epsilon * decay, floor) * decay ** np.maximum(steps - 1, 0))


def decay_mistakes(words: Words = ARM_CHOICES) -> list[Mistake[Change]]:
    return [
        *words.fit("epsilon_never_decays", "a constant epsilon. " + _SCHEDULE, acting_with(decay=1.0)),
        *words.fit(
            "ignores_epsilon_min", "an epsilon that falls below epsilon_min. " + _SCHEDULE, acting_with(floor=0.0)
        ),
        *words.fit(
            "decays_when_exploring",
            "a decay on exploring steps only. " + _SCHEDULE,
            Change(behaviour=(_decay_only_when_exploring,)),
        ),
        *words.fit(
            "epsilon_min_is_a_cap",
            "min where max belongs. " + _SCHEDULE,
            _schedule(_capped_at_once),
            _schedule(lambda epsilon, decay, floor, t: np.minimum(epsilon * decay**t, floor)),
        ),
        *words.fit(
            "epsilon_falls_too_fast",
            "an epsilon that is at epsilon_min almost at once. " + _SCHEDULE,
            _schedule(lambda epsilon, decay, floor, t: np.maximum(epsilon * decay ** (t * (t - 1) / 2), floor)),
            _schedule(lambda epsilon, decay, floor, t: np.maximum(epsilon - decay * t, floor)),
            _schedule(lambda epsilon, decay, floor, t: np.maximum(epsilon * (1 - decay) ** t, floor)),
        ),
    ]


def _bonus(rule: Callable[[float, int, Ints], Any]) -> Change:
    """The bonus is `rule(c, t, counts)`."""
    return learning_with(bonus=lambda self, t, counts: rule(self.c, t, counts))


def _stop_the_clock_at_the_end(learner: UpperConfidenceBound, run: Any) -> None:
    replace_members(learner, {"bonus": lambda self, t, counts: type(self).bonus(self, run.planned, counts)})


def _run_the_clock_across_calls(learner: UpperConfidenceBound, run: Any) -> None:
    while run := run.previous:
        learner.first_step += len(run.trace)


def _bounds_with_one_more(self: UpperConfidenceBound, values: Floats, counts: Ints, finished_steps: int) -> Floats:
    return type(self).bounds(self, values, counts + 1, finished_steps)


def ucb_mistakes(words: Words = ARM_CHOICES) -> list[Mistake[Change]]:
    return [
        *words.fit(
            "ucb_wrong_clock",
            "a t that is not the number of the step. " + _BOUND,
            _bonus(lambda c, t, n: c * np.sqrt(np.log(n) / n)),
            _bonus(lambda c, t, n: c * np.sqrt(np.log(n + 1) / n)),
            Change(learner=(_stop_the_clock_at_the_end,)),
            Change(learner=(_run_the_clock_across_calls,)),
        ),
        *words.fit(
            "ucb_wrong_logarithm",
            "a logarithm that is missing, or not the natural one. " + _BOUND,
            _bonus(lambda c, t, n: c * np.sqrt(np.log10(t) / n)),
            _bonus(lambda c, t, n: c * np.sqrt(np.log2(t) / n)),
            _bonus(lambda c, t, n: c * np.sqrt(t / n)),
        ),
        *words.fit(
            "ucb_wrong_root",
            "a square root that is missing, or covers the wrong terms. " + _BOUND,
            _bonus(lambda c, t, n: c * np.log(t) / n),
            _bonus(lambda c, t, n: c * np.sqrt(np.log(t)) / n),
            _bonus(lambda c, t, n: np.sqrt(c * np.log(t) / n)),
            _bonus(lambda c, t, n: c * np.sqrt(2 * np.log(t) / n)),
        ),
        *words.fit(
            "ignores_c",
            "a c that does not come from {prefix}c. " + _BOUND,
            *(learning_with(c=c) for c in (1, 2**0.5, 2)),
        ),
        *words.fit(
            "ucb_counts_plus_one",
            "N + 1 for N. Pull untried arms first. " + _BOUND,
            learning_with(bounds=_bounds_with_one_more),
        ),
    ]


def _slope(rule: Callable[[bool, float], float]) -> Change:
    """Each preference moves along `rule(was_pulled, chance)`."""

    def moved(self: Any, preferences: list[float], chances: list[float], action: int, size: float) -> list[float]:
        return [preferences[arm] + size * rule(arm == action, chance) for arm, chance in enumerate(chances)]

    return learning_with(moved=moved)


def gradient_mistakes(words: Words = ARM_CHOICES) -> list[Mistake[Change]]:
    return [
        *words.fit(
            "updates_chosen_arm_only",
            "an update of the pulled arm alone. " + _GRADIENT,
            _slope(lambda pulled, chance: 1 - chance if pulled else 0),
        ),
        *words.fit(
            "updates_pulled_arm_twice",
            "a pulled arm that is updated twice, once by itself and once among the others. " + _GRADIENT,
            _slope(lambda pulled, chance: 1 - 2 * chance if pulled else -chance),
            _slope(lambda pulled, chance: 2 - 2 * chance if pulled else -chance),
            _slope(lambda pulled, chance: 2 - chance if pulled else -chance),
        ),
        *words.fit(
            "other_arms_move_the_wrong_way",
            "a plus sign for the other arms. " + _GRADIENT,
            _slope(lambda pulled, chance: 1 - chance if pulled else chance),
        ),
        *words.fit(
            "descends_the_gradient",
            "an update of the wrong sign. " + _GRADIENT,
            learning_with(step_size=lambda alpha: -alpha),
        ),
        *words.fit(
            "wrong_baseline",
            "the right update with a wrong baseline. It is the mean reward so far if {prefix}baseline is 1, else 0.",
            learning_with(baseline=lambda baseline: "all_rewards" if baseline == "none" else "none"),
        ),
    ]


def _is_unbiased(learner: Any) -> bool:
    return isinstance(learner, UnbiasedStep)


def unbiased_step_mistakes(words: Words) -> list[Mistake[Change]]:
    late = learning_with(rate=lambda self, count, entry: type(self).rate(self, max(count - 1, 1), entry))
    return [
        *words.fit(
            "one_trace_for_all_arms",
            "one trace for all arms. " + _TRACE,
            counting_by(lambda entry: None).when(_is_unbiased),
        ),
        *words.fit(
            "trace_has_no_effect",
            "a plain constant step in the unbiased mode, as when the trace starts at 1. " + _TRACE,
            learning_with(rate=lambda self, count, entry: self.step_size).when(_is_unbiased),
        ),
        *words.fit("trace_moved_late", "a trace that moves after it is used. " + _TRACE, late.when(_is_unbiased)),
    ]
