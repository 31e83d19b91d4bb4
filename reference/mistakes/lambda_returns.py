"""Mistakes in truncated λ-returns and in V-trace."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from operator import mul
from typing import Any

from reference.changes import Change, Mistake, learning_with
from reference.mistakes.bootstrapping import BEHAVIOUR_RECOMPUTED, update_mistakes, waiting_mistakes
from reference.mistakes.words import VALUES, Words
from reference.trace import Step

_RATIOS = "Error k is weighted by the product of the ratios 0 to k."


def _weighting_by(products: Callable[[Any, list[float]], Iterable[float]]) -> Change:
    """Takes `products(learner, ratios)` for the running products of the ratios."""

    def weighted_sum(self: Any, errors: list[float], ratios: list[float]) -> float:
        weighted = zip(products(self, ratios), errors, strict=False)
        return float(sum(self.decay() ** k * product * error for k, (product, error) in enumerate(weighted)))

    return learning_with(weighted_sum=weighted_sum)


def _clipping_products(products: Callable[[Callable[[float], float], list[float]], Iterable[float]]) -> Change:
    """Leaves each ratio as it is, and gives the clipping function to `products(clipped, ratios)`."""
    weighting = _weighting_by(lambda self, ratios: products(lambda ratio: type(self).clipped(self, ratio), ratios))
    return weighting + learning_with(clipped=lambda self, ratio: ratio)


def _keep_first_errors(learner: Any, run: Any) -> None:
    errors: dict[int, float] = {}

    def update(step: Step) -> None:
        errors[id(step)] = type(learner).error(learner, step)
        type(learner).update(learner, step)

    learner.update, learner.error = update, lambda step: errors[id(step)]


def _error_discounted(self: Any, step: Step) -> float:
    return float(type(self).error(self, step) + (1 - self.gamma) * self.values.item(step.state))


def _ratio_with_todays_behaviour(self: Any, step: Step, chance: float) -> float:
    return float(type(self).ratio(self, step, self.chance(step, self.epsilon)))


def _ratio_clipped_on_policy(self: Any, step: Step, chance: float) -> float:
    return float(self.clipped(type(self).ratio(self, step, chance)))


def lambda_return_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """The usual ways to get a `TruncatedLambdaReturn` wrong."""
    return [
        *update_mistakes(words),
        *waiting_mistakes(words),
        *words.fit(
            "gamma_multiplies_error",
            "a discount on the old value too. The error is R + gamma * V(next) - V.",
            learning_with(error=_error_discounted),
        ),
        *words.fit(
            "stale_errors",
            "errors that are kept from the time of their steps. Compute all of them from V as it is at the update.",
            Change(learner=(_keep_first_errors,)),
        ),
        *words.fit(
            "ignores_lambda",
            "lambda = 1. Use {prefix}trace_lambda unless it is None, on-policy and off-policy.",
            learning_with(trace_lambda=1.0),
            learning_with(decay=lambda self: type(self).decay(self) if self.target_epsilon is None else self.gamma),
        ),
        *words.fit(
            "lambda_zero_taken_for_none",
            "lambda = 1 where it is 0. In an `if`, 0 is false: test {prefix}trace_lambda with `is None`.",
            learning_with(trace_lambda=lambda value: value or 1.0),
        ),
        *words.fit(
            "errors_not_discounted",
            "errors that are weighted by lambda ** k. The weight is (gamma * lambda) ** k.",
            learning_with(decay=lambda self: self.trace_lambda),
        ),
        *words.fit("no_ratios", "learning without importance sampling. " + _RATIOS, learning_with(target_epsilon=None)),
        *words.fit(
            "ratio_not_accumulated",
            "errors that are weighted by their own ratio alone. " + _RATIOS,
            _weighting_by(lambda self, ratios: ratios),
        ),
        *words.fit(
            "first_ratio_left_out",
            "products that leave out the updated state's own action. " + _RATIOS,
            _weighting_by(lambda self, ratios: accumulate(ratios[1:], mul, initial=1.0)),
        ),
        *words.fit("behaviour_recomputed", BEHAVIOUR_RECOMPUTED, learning_with(ratio=_ratio_with_todays_behaviour)),
        *words.fit(
            "target_is_greedy",
            "a greedy target policy. Here it explores too.",
            learning_with(target_epsilon=lambda epsilon: None if epsilon is None else 0.0),
        ),
        *words.fit(
            "ignores_clip",
            "ratios that are not clipped. Use {prefix}vtrace_clip unless it is None, with or without a lambda.",
            learning_with(clip=None),
        ),
        *words.fit(
            "clips_at_one",
            "ratios that are clipped at 1. The limit is {prefix}vtrace_clip, and there is none if that is None.",
            learning_with(clip=1.0),
            learning_with(clip=lambda clip: None if clip is None else 1.0),
        ),
        *words.fit(
            "clips_the_product",
            "clipping of the product of the ratios. Clip each ratio, and then multiply.",
            _clipping_products(lambda clipped, ratios: map(clipped, accumulate(ratios, mul))),
            _clipping_products(
                lambda clipped, ratios: accumulate(ratios[1:], lambda a, b: clipped(a * b), initial=clipped(ratios[0]))
            ),
        ),
        *words.fit(
            "clips_on_policy",
            "clipping in on-policy learning. Without {prefix}off_policy there are no ratios to clip.",
            learning_with(ratio=_ratio_clipped_on_policy),
        ),
    ]
