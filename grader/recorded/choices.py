"""Judges the action on one recorded step, from many runs that are led up to that step and then left to chance."""

from typing import NamedTuple

import numpy as np

from grader.checks.evalues import Tally, refuting
from grader.recorded.records import Policy, RecordedChoices, Run, Words
from grader.sandbox.worker.steering.following import Walk
from reference.arrays import Floats, Ints

_SETTLED_FROM = 8  # grading counts over a whole run, so it lets a slightly other rate on the first steps pass
_COST_OF_A_START = 40  # in steps
_STEPS_FOR_A_RATE = 20
_LEAST_HINT = 0.002  # in nats for a step
_SHOWS_IN_GRADING = 10.0  # in nats for a whole run. A smaller fault could pass there, so it must pass here
_SHOWS_IN_WEIGHTS = 40.0  # the same, where the chances of all steps are known
_WORTH_OF_WEIGHTS = 100_000  # in draws
_SURPRISE = 3.0  # in nats
_NEARLY_ALL = 0.8


class Sample(NamedTuple):
    row: int
    counts: Ints  # of each action

    def impossible_under(self, policy: Policy) -> int | None:
        impossible = (self.counts > 0) & ~(policy.chances[self.row] > 0)
        return int(impossible.argmax()) if impossible.any() else None


def least_chance(choices: RecordedChoices, row: int) -> float:
    """What exploring gives every action on that step, whatever the values are and however ties are broken."""
    if choices.is_rate_free or not choices.has_greedy_step:
        return 0.0
    near = slice(row, row + _STEPS_FOR_A_RATE)  # a step on which all actions are tied does not show the rate
    if choices.readings[0].greedy[near].all():
        return 0.0
    return float(min(each.chances[near].min() for each in choices.readings))


def tallies(sample: Sample, policy: Policy, choices: RecordedChoices, names: list[str]) -> list[Tally]:
    """The greedy actions are counted together, since ties may be broken in any way."""
    counts, total = sample.counts, int(sample.counts.sum())
    chances, greedy = policy.chances[sample.row].astype(float), policy.greedy[sample.row]
    rate, explored = float(chances[~greedy].sum()), int(counts[~greedy].sum())
    found = []
    if least := least_chance(choices, sample.row):
        missing = np.flatnonzero(counts == 0)
        found += [Tally(f"you chose {names[action]}", total, least * total, 0) for action in missing[:1]]
    if not choices.judged[sample.row]:
        return found
    if 1e-6 < rate < 1 - 1e-6 and (explored > rate * total or not choices.is_rate_free):
        found.append(Tally("you did not choose the best one", total, rate * total, explored))
    lead = "when exploring, you chose" if choices.has_greedy_step else "you chose"
    for action in np.flatnonzero(~greedy & (chances > 0)):
        if (share := chances[action] / rate) < 1 - 1e-6:
            found.append(Tally(f"{lead} {names[action]}", explored, share * explored, int(counts[action])))
    return found


def surprise(tally: Tally) -> float:
    _, trials, expected, observed = tally
    pairs = (observed, expected), (trials - observed, trials - expected)
    return float(sum(count * np.log(count / mean) for count, mean in pairs if count))


def is_suspicious(sample: Sample, choices: RecordedChoices, words: Words) -> bool:
    def under(policy: Policy) -> bool:
        found = tallies(sample, policy, choices, words.actions)
        return any(surprise(each) > _SURPRISE + np.log(len(found)) for each in found)

    return all(map(under, choices.readings))


def objection(sample: Sample, choices: RecordedChoices, words: Words, false_fail_rate: float) -> str | None:
    """None if some reading could have given the sample."""
    found = [_objection(sample, policy, choices, words, false_fail_rate) for policy in choices.readings]
    return found[0] if all(found) else None


def _objection(sample: Sample, policy: Policy, choices: RecordedChoices, words: Words, rate: float) -> str | None:
    row, total = sample.row, int(sample.counts.sum())
    state = "" if words.states[row] is None else f" in state {words.states[row]}"
    if choices.judged[row] and (action := sample.impossible_under(policy)) is not None:
        values, greedy = choices.values[row], policy.greedy[row]
        best = int(np.where(greedy if greedy.any() else policy.chances[row] > 0, values, -np.inf).argmax())
        took = f"{words.places[row]}: you {words.verb} {words.actions[action]}{state}"
        if values[best] > values[action]:
            contrast = f"{values[best]:z.4f} against {values[action]:z.4f}"
            return f"{took}, but {words.experience} {words.actions[best]} the best ({contrast})."
        return f"{took}, where a correct solution takes {words.actions[best]}."
    # Which action is missing is seen in the sample, so the rate is shared among them all.
    tally = refuting(tallies(sample, policy, choices, words.actions), rate / len(words.actions))
    if tally is None or surprise(tally) / total * choices.judged.sum() < _SHOWS_IN_GRADING:
        return None
    return f"{words.places[row]}{state}: in replays of this step, {tally}"


def is_proof(walk: Walk, choices: RecordedChoices) -> bool:
    """Whether the walk ended with an action that no reading allows."""
    if walk.ending != "other_action" or not choices.judged[walk.rows]:
        return False
    return not any(each.chances[walk.rows, walk.action] > 0 for each in choices.readings)


def telling_rows(walk: Walk, run: Run, unreached: int | None) -> list[tuple[int, bool]]:
    """The steps that are worth sampling, each with whether there is a reason to doubt it.

    `unreached` is the exploring action that the code could not be led to, if any.
    """
    assert run.choices
    choices, policy = run.choices, run.choices.readings[0]
    rows = [(row, True) for row in _hinted_rows(walk, choices)]
    if is_proof(walk, choices):
        return [(walk.rows, True)]
    is_settled = walk.rows >= _SETTLED_FROM or not choices.has_greedy_step
    if walk.ending == "other_action" and (unreached is not None or (is_settled and choices.judged[walk.rows])):
        rows.append((walk.rows, False))
    is_certain = ((policy.chances > 0).sum(axis=1) == 1) & choices.judged
    # A draw that led to the only right action may have been luck, which was ours.
    rows += [(row, False) for row in walk.even_draws if row < walk.rows and is_certain[row]][:1]
    if _draws_as_expected(walk, [each.action for each in run.route.directions], policy):
        return rows
    is_random = (policy.chances * ~policy.greedy).sum(axis=1) > 0.05
    is_plain = policy.greedy.sum(axis=1) <= 1
    is_reached = np.arange(len(is_plain)) <= walk.rows
    usable = np.flatnonzero(is_random & is_plain & is_reached & choices.judged)
    settled = usable[usable >= _SETTLED_FROM]
    routine = settled[:1] if len(settled) else usable[-1:]
    return rows + [(int(row), False) for row in routine if row not in dict(rows)]


def _draws_as_expected(walk: Walk, actions: list[int], policy: Policy) -> bool:
    """The code has shown its chances on nearly every step, so sampling one at random would tell nothing new."""
    steps = len(actions)
    exploring = int(np.count_nonzero(~policy.greedy[range(steps), actions]))
    has_plain_coin = len(walk.rates) > _NEARLY_ALL * steps and len(walk.even_draws) > _NEARLY_ALL * exploring
    return walk.rows == steps and (has_plain_coin or len(walk.weights) > _NEARLY_ALL * steps)


def objection_to_weights(walk: Walk, choices: RecordedChoices, words: Words) -> tuple[str, list[Sample]] | None:
    """For code that drew each action from chances of its own. The samples are what those chances would give."""
    rows = np.array([row for row in walk.weights if row < walk.rows and choices.judged[row]], int)
    if choices.is_rate_free or len(rows) < max(_NEARLY_ALL * walk.rows, _SETTLED_FROM):
        return None
    theirs = np.array([walk.weights[row] for row in rows])
    gaps = min((_divergence(theirs, each.chances[rows], each.greedy[rows]) for each in choices.readings), key=sum)
    if gaps.sum() < _SHOWS_IN_WEIGHTS:
        return None
    at = int((gaps > gaps.max() / 100).argmax())
    ours = min((each.chances[rows[at]] for each in choices.readings), key=lambda row: np.abs(row - theirs[at]).sum())
    action = int(np.abs(ours - theirs[at]).argmax())
    message = (
        f"{words.places[rows[at]]}: you drew {words.actions[action]} with the chance {theirs[at, action]:.4f}. "
        f"For a correct solution that is {ours[action]:.4f}."
    )
    counts = (theirs * _WORTH_OF_WEIGHTS).round().astype(np.int64)
    return message, [Sample(int(row), each) for row, each in zip(rows[:40:4], counts[:40:4], strict=True)]


def _hinted_rows(walk: Walk, choices: RecordedChoices) -> list[int]:
    """Where the code's draws suggest most plainly, for the time that it takes to get there, that its policy is off."""
    if choices.is_rate_free:
        return []
    greedy = choices.readings[0].greedy
    guesses: dict[int, Floats] = {row: np.array(weights) for row, weights in walk.weights.items()}
    for row, rate in walk.rates.items():
        if row < len(greedy) and greedy[row].any():
            guesses[row] = rate / greedy.shape[1] + (1 - rate) * greedy[row] / greedy[row].sum()
    rows = np.array([row for row in guesses if min(_SETTLED_FROM, walk.rows) <= row < len(greedy)], int)
    if not len(rows := rows[choices.judged[rows]]):
        return []
    guessed = np.array([guesses[row] for row in rows])
    gaps = [_divergence(guessed, each.chances[rows], each.greedy[rows]) for each in choices.readings]
    gap = np.min(gaps, axis=0)
    best = int((gap / (rows + _COST_OF_A_START)).argmax())
    return [int(rows[best])] if gap[best] > max(_LEAST_HINT, _SHOWS_IN_GRADING / choices.judged.sum()) else []


def _divergence(guessed: Floats, chances: Floats, greedy: np.ndarray) -> Floats:
    def pooled(table: Floats) -> Floats:
        return np.asarray(np.column_stack([table * ~greedy, (table * greedy).sum(axis=1)]) + 1e-4)

    theirs, ours = pooled(guessed), pooled(chances.astype(float))
    return np.asarray((theirs * np.log(theirs / ours)).sum(axis=1))


def fit_of(sample: Sample, policy: Policy, choices: RecordedChoices, words: Words, level: float) -> float | None:
    """The log-likelihood of a sample under a mistake. None if the mistake does not explain it."""
    if sample.row >= len(policy.chances) or sample.impossible_under(policy) is not None:
        return None
    if refuting(tallies(sample, policy, choices, words.actions), level):
        return None
    chances, greedy = policy.chances[sample.row].astype(float), policy.greedy[sample.row]
    pooled = np.where(greedy, chances[greedy].sum(), chances)
    return float(sample.counts @ np.log(np.maximum(pooled, 1e-9)))
