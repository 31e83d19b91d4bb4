"""Mistakes in choosing an action, whatever learns the values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference.arrays import Bools, Floats
from reference.behaviour import Drawn, EpsilonGreedy, Situations
from reference.changes import Change, Mistake, acting_with, replace_members
from reference.mistakes.words import ACTIONS, USUAL_RATES, Words
from reference.policies import best_actions

_UNIFORM = "An exploring step picks among all {action}s alike, the best one too."


def _ranking_by(ranks: Callable[[Floats], Floats]) -> Change:
    return acting_with(greedy=lambda self, situations, tolerance: best_actions(ranks(situations.values), tolerance))


def _search_from(floor: float) -> Change:
    def ranks(values: Floats) -> Floats:
        finds_one = (values > floor).any(axis=1, keepdims=True)
        return np.where(finds_one, values, np.arange(values.shape[1]) == 0)

    return _ranking_by(ranks)


def _first_best(self: EpsilonGreedy, situations: Situations, tolerance: Any) -> Bools:
    first: Bools = np.arange(situations.values.shape[1]) == situations.values.argmax(axis=1)[:, None]
    return first


# Where a mistake leaves many exact ties, free tie-breaking would let it explain any trace at all.
TIES_TO_THE_FIRST = acting_with(greedy=_first_best)
TIES_AT_RANDOM = acting_with(
    has_greedy_step=False,
    policy=lambda self, situations, tolerance: _without_free_ties(type(self).policy(self, situations, 0.0)),
)


def _without_free_ties(policy: Any) -> Any:
    return policy._replace(greedy=np.zeros_like(policy.greedy))


def greedy_mistakes(words: Words = ACTIONS) -> list[Mistake[Change]]:
    """Mistakes in finding the best action."""
    return [
        *words.fit(
            "picks_the_worst_{action}",
            "a greedy step that takes the lowest value, not the highest.",
            _ranking_by(np.negative),
        ),
        *words.fit(
            "best_search_from_constant",
            "a search for the best {action} that starts from a constant, and so misses the values below it.",
            *map(_search_from, (0.0, -1.0)),
        ),
    ]


def exploring_at(rate: Callable[[float, Situations], Any]) -> Change:
    """Explores with the chance `rate(epsilon, situations)`."""
    return acting_with(rate=lambda self, situations: rate(self.epsilon, situations))


def _always_at(rate: float) -> Change:
    return exploring_at(lambda epsilon, situations: rate)


def _scaled(factor: float) -> Change:
    return exploring_at(lambda epsilon, situations: factor * epsilon)


def _decaying(schedule: Callable[[Floats, int], Any]) -> Change:
    """ε is scaled by `schedule(finished, planned)`. Those count episodes, or the steps of a run that has only one."""

    def edit(behaviour: Any, run: Any) -> None:
        def rate(self: EpsilonGreedy, situations: Situations) -> Any:
            finished = run.clock[: len(situations.steps)].astype(float)
            return self.epsilon * schedule(finished, run.planned or int(run.clock[-1]) + 1)

        replace_members(behaviour, {"rate": rate})

    return Change(behaviour=(edit,))


def _decaying_by(factor: float) -> Change:
    return _decaying(lambda finished, planned: factor**finished)


def _exploring_by(weights: Callable[[Floats, Any], Any]) -> Change:
    """An exploring step draws in proportion to `weights(values, action_numbers)`."""

    def exploring(self: EpsilonGreedy, situations: Situations) -> Floats:
        values = situations.values
        drawn = np.broadcast_to(weights(values, np.arange(values.shape[1])), values.shape)
        return np.asarray(drawn / drawn.sum(axis=1, keepdims=True))

    return acting_with(exploring=exploring)


def exploration_mistakes(words: Words = ACTIONS) -> list[Mistake[Change]]:
    """Mistakes in how often ε-greedy code explores, and where to."""
    return [
        *words.fit(
            "never_explores_last_{action}",
            "exploration that leaves out the last {action}; np.random.randint(n) already stops below n. " + _UNIFORM,
            _exploring_by(lambda values, actions: actions < actions[-1]),
        ),
        *words.fit(
            "never_explores_first_{action}",
            "exploration that leaves out {action} 0. " + _UNIFORM,
            _exploring_by(lambda values, actions: actions > 0),
        ),
        *words.fit(
            "explores_only_other_{action}s",
            "exploration that leaves out the best {action}. " + _UNIFORM,
            _exploring_by(lambda values, actions: actions != values.argmax(axis=1)[:, None]),
        ),
        *words.fit(
            "rounds_a_uniform_number",
            "a rounded uniform number, which gives the first and the last {action} half a chance each. " + _UNIFORM,
            _exploring_by(lambda values, actions: np.where((actions == 0) | (actions == actions[-1]), 0.5, 1)),
        ),
        *words.fit(
            "always_random", "choices that stay uniformly random. They should follow the values.", _always_at(1.0)
        ),
        *words.fit(
            "never_explores",
            "a learner that is always greedy. Explore with probability {prefix}epsilon.",
            _always_at(0.0),
        ),
        *words.fit(
            "epsilon_inverted",
            "exploring with probability 1 - epsilon.",
            exploring_at(lambda epsilon, situations: 1 - epsilon),
        ),
        *words.fit(
            "epsilon_hard_coded",
            "a rate of exploration that does not come from {prefix}epsilon.",
            *map(_always_at, USUAL_RATES),
        ),
        *words.fit(
            "epsilon_too_high",
            "exploring more often than {prefix}epsilon asks.",
            *map(_scaled, (1.05, 1.1, 1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 2)),
        ),
        *words.fit(
            "epsilon_too_low",
            "exploring less often than {prefix}epsilon asks.",
            *map(_scaled, (0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5, 0.1)),
        ),
        *words.fit(
            "epsilon_decays",
            "a rate of exploration that falls over time. Here epsilon stays constant.",
            *map(_decaying_by, (0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9999)),
            _decaying(lambda finished, planned: 1 / (finished + 1)),
            _decaying(lambda finished, planned: 1 / np.sqrt(finished + 1)),
            _decaying(lambda finished, planned: np.maximum(1 - finished / planned, 0)),
        ),
    ]


def epsilon_greedy_mistakes(words: Words = ACTIONS) -> list[Mistake[Change]]:
    """All the usual mistakes in acting ε-greedily over episodes."""
    random_starts = words.fit(
        "random_first_action",
        "exploring starts. Here the first action is ε-greedy like the rest.",
        exploring_at(lambda epsilon, situations: np.where(situations.episode_steps == 0, 1, epsilon)),
    )
    return [*greedy_mistakes(words), *exploration_mistakes(words), *random_starts]


EPSILON_GREEDY_MISTAKES = epsilon_greedy_mistakes()
"""The usual mistakes in acting ε-greedily, for environments that allow every action in every state."""


def drawing_by(weights: Callable[[Floats], Any]) -> Change:
    """Draws in proportion to `weights` of the correct probabilities."""

    def probabilities(self: Drawn, situations: Situations) -> Floats:
        drawn = weights(type(self).probabilities(self, situations))
        return np.asarray(drawn / drawn.sum(axis=1, keepdims=True))

    return acting_with(probabilities=probabilities)


def draw_mistakes(words: Words = ACTIONS) -> list[Mistake[Change]]:
    """Mistakes in drawing an action from probabilities."""
    return [
        *words.fit(
            "takes_the_likeliest_{action}",
            "always taking the {action} with the highest probability. Draw it at random, with those probabilities.",
            drawing_by(lambda chances: best_actions(chances, 1e-9)),
        ),
        *words.fit(
            "draws_uniformly",
            "a draw that gives all {action}s the same chance. Check that the probabilities change, and that the draw "
            "uses them.",
            drawing_by(np.ones_like),
        ),
    ]


def softmax_mistakes(words: Words = ACTIONS) -> list[Mistake[Change]]:
    """Mistakes in acting by a softmax with a temperature."""
    rule = "Draw each {action} with a probability in proportion to exp(Q / temperature)."
    return [
        *draw_mistakes(words),
        *words.fit(
            "ignores_temperature",
            "a temperature that does not come from {prefix}temperature. " + rule,
            *(acting_with(temperature=value) for value in (0.1, 0.2, 0.5, 1.0)),
        ),
        *words.fit(
            "multiplies_by_temperature", "exp(Q * temperature). " + rule, acting_with(temperature=lambda tau: 1 / tau)
        ),
    ]
