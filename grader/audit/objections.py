"""Could a given learner have made these choices? If not, says why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grader.audit.bets import Bets
from grader.audit.choices import Choices
from grader.audit.epsilon import on_the_rate
from grader.checks.evalues import refuting, tally
from grader.errors import Diagnosis

_FEW_EXPLORING_STEPS = 30  # too few to tell where exploring goes
_OTHER_EPSILON = Diagnosis(
    "expectation_with_other_epsilon",
    "Your updates expect other probabilities than your actions show. Take the expectation under the policy of the next "
    "state, with the epsilon that you act by.",
)


class Objection(NamedTuple):
    choices: Choices  # of the run at fault
    message: str
    row: int | None = None  # if a single choice is at fault
    cause: Diagnosis | None = None  # unless a known mistake explains it


class Finding(NamedTuple):
    objection: Objection | None
    doubtful: Sequence[Choices] = ()  # not refuted, but worth a longer look


def examine(runs: Sequence[Choices], false_fail_rate: float) -> Finding:
    for choices in runs:
        if (row := choices.first_impossible()) is not None:
            return Finding(_not_allowed(choices, row, runs))
    is_epsilon_free = any(choices.epsilon_range for choices in runs)
    if objection := (_against_any_epsilon if is_epsilon_free else _against_the_coin)(runs, false_fail_rate / 2):
        return Finding(objection)
    doubtful = []
    # Each run is a bet of its own. A student who reseeds with a constant repeats the same draws in every call.
    for choices in runs:
        bets = Bets(choices)
        if found := bets.refuted(false_fail_rate / 2 / len(runs)):
            return Finding(Objection(choices, str(found)))
        if bets.are_doubtful() or (is_epsilon_free and _leaves_epsilon_in_doubt(choices)):
            doubtful.append(choices)
    return Finding(None, doubtful)


def _not_allowed(choices: Choices, row: int, runs: Sequence[Choices]) -> Objection:
    place = choices.run.describe_place(row)
    if len(runs) > 1:
        number = next(number for number, each in enumerate(runs, start=1) if each is choices)
        place = f"Call {number}, {place[0].lower()}{place[1:]}"
    return Objection(choices, f"{place}: {choices.why_not(row)}.", row)


def _against_any_epsilon(runs: Sequence[Choices], false_fail_rate: float) -> Objection | None:
    for choices in runs:
        shown, not_shown = on_the_rate(choices)
        if found := refuting(not_shown, false_fail_rate / 2 / len(runs)):
            return Objection(choices, f"{found} That is with the highest ε there is.")
        if found := refuting(shown, false_fail_rate / 2 / len(runs)):
            return Objection(choices, str(found), cause=_OTHER_EPSILON)
    return None


def _leaves_epsilon_in_doubt(choices: Choices) -> bool:
    """Code that never explores may have ε = 0, and a longer run would show no more."""
    has_other_actions = choices.values.shape[1] > 2
    if has_other_actions and 0 < choices.explored.sum() < _FEW_EXPLORING_STEPS:
        return True
    return any(refuting(tallies, 1.0) for tallies in on_the_rate(choices))


def _against_the_coin(runs: Sequence[Choices], false_fail_rate: float) -> Objection | None:
    """Code may ask for the environment's coin and then toss its own, so the answers bind only code that heeds them.

    For code that does not, each answer is "explore" with the chance ε, whatever the action was. The coins are the
    environment's, so here the runs can be pooled.
    """
    with_coins = [(choices, choices.run.coin) for choices in runs if choices.run.coin and choices.has_greedy_step]
    disobeyed = [(choices, choices.explored & coin.said_greedy) for choices, coin in with_coins]
    disobeyed = [(choices, steps) for choices, steps in disobeyed if steps.any()]
    if not disobeyed:
        return None
    chances = np.concatenate([coin.epsilon * (coin.asked & choices.judged) for choices, coin in with_coins])
    said_explore = np.concatenate([~coin.said_greedy for _, coin in with_coins])
    explored = np.concatenate([choices.explored for choices, _ in with_coins])
    when_exploring, when_greedy = (tally("", chances * among, said_explore) for among in (explored, ~explored))
    if when_exploring.observed > when_exploring.expected and refuting([when_exploring, when_greedy], false_fail_rate):
        choices, steps = disobeyed[0]
        return _not_allowed(choices, int(steps.argmax()), runs)
    return None
