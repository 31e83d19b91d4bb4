"""Known mistakes in acting ε-greedily, whatever learns the values. They read ε from the flag `epsilon`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.audit.episodic.audit import Rule
from grader.audit.episodic.replay import Replay
from grader.checks.choices import TIE_TOLERANCE
from grader.checks.diagnosis import Mistake
from reference.arrays import Bools, Floats
from reference.policies import Policy, epsilon_greedy


def _epsilon(played: Replay) -> float:
    return float(played.run.flags.get("epsilon", 0.0))


def _ranking_by(ranks: Callable[[Floats], Floats]) -> Rule:
    return lambda played: epsilon_greedy(ranks(played.choices.values), _epsilon(played), TIE_TOLERANCE)


def _search_from(floor: float) -> Rule:
    def ranks(values: Floats) -> Floats:
        return np.where((values > floor).any(axis=1, keepdims=True), values, np.arange(values.shape[1]) == 0)

    return _ranking_by(ranks)


def _at_rate(rate: Callable[[float, Any], Any]) -> Rule:
    """Explores with the chance `rate(epsilon, episode)`."""

    def rule(played: Replay) -> Policy:
        rates = np.minimum(rate(_epsilon(played), played.episodes[:, None]), 1)
        return epsilon_greedy(played.choices.values, rates, TIE_TOLERANCE)

    return rule


def _fixed(rate: float) -> Rule:
    return _at_rate(lambda epsilon, episode: rate)


def _scaled(factor: float) -> Rule:
    return _at_rate(lambda epsilon, episode: factor * epsilon)


def _decaying(factor: float) -> Rule:
    return _at_rate(lambda epsilon, episode: epsilon * factor**episode)


def _leaving_out(action: Callable[[Floats], Any]) -> Rule:
    def rule(played: Replay) -> Policy:
        values, epsilon = played.choices.values, _epsilon(played)
        greedy = epsilon_greedy(values, 0.0, TIE_TOLERANCE)
        others: Bools = np.arange(values.shape[1]) != action(values)
        return Policy((1 - epsilon) * greedy.probabilities + epsilon * others / (values.shape[1] - 1), greedy.greedy)

    return rule


def _random_first_step(played: Replay) -> Policy:
    return epsilon_greedy(played.choices.values, np.where(played.steps, _epsilon(played), 1)[:, None], TIE_TOLERANCE)


def _named(table: dict[tuple[str, str], list[Rule]]) -> list[Mistake[Rule]]:
    return [Mistake(name, f"Your actions fit {text}", rule) for (name, text), rules in table.items() for rule in rules]


_UNIFORM = "Exploring picks uniformly among all actions, the best one too."

GREEDY_MISTAKES = _named(
    {
        ("picks_the_worst_action", "a greedy step that takes the lowest value."): [_ranking_by(np.negative)],
        (
            "best_search_from_constant",
            "a search for the best action that starts from a constant, and so misses the values below it.",
        ): [_search_from(0.0), _search_from(-1.0)],
    }
)

EPSILON_GREEDY_MISTAKES = GREEDY_MISTAKES + _named(
    {
        ("always_random", "a policy that stays uniformly random. It should follow Q as Q improves."): [_fixed(1.0)],
        ("never_explores", "a policy that is always greedy. Explore with probability args.epsilon."): [_fixed(0.0)],
        ("epsilon_inverted", "exploring with probability 1 - epsilon."): [_at_rate(lambda epsilon, _: 1 - epsilon)],
        ("epsilon_hard_coded", "a rate of exploration that does not come from args.epsilon."): [
            *map(_fixed, (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5))
        ],
        ("epsilon_too_high", "more exploring than args.epsilon asks for."): [*map(_scaled, (1.1, 1.2, 1.3, 1.5, 2))],
        ("epsilon_too_low", "less exploring than args.epsilon asks for."): [*map(_scaled, (0.9, 0.8, 0.7, 0.5))],
        ("epsilon_decays", "a rate of exploration that falls with the episodes. Here epsilon stays constant."): [
            *map(_decaying, (0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999)),
            _at_rate(lambda epsilon, episode: epsilon / (episode + 1)),
            _at_rate(lambda epsilon, episode: epsilon * (1 - episode / (episode.max() + 1))),
        ],
        ("never_explores_last_action", f"exploration that leaves out the last action. {_UNIFORM}"): [
            _leaving_out(lambda values: values.shape[1] - 1)
        ],
        ("explores_only_other_actions", f"exploration that leaves out the best action. {_UNIFORM}"): [
            _leaving_out(lambda values: values.argmax(axis=1)[:, None])
        ],
        ("random_first_action", "exploring starts. Here the first action is ε-greedy like the rest."): [
            _random_first_step
        ],
    }
)
