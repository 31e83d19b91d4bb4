"""What can be tested of ε-greedy choices when the student chooses ε."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np

from grader.audit.choices import Choices
from grader.audit.run import EpisodicRun
from grader.checks.evalues import Tally, tally
from reference.arrays import Bools, Floats
from reference.behaviour import EpsilonGreedy, Situations
from reference.changes import Change, replace_members
from reference.policies import Policy
from reference.trace import Trace

_ROUNDING = 2e-6  # of the largest value. It covers probabilities in float32
_DRIFT = 1.5  # the factor by which a schedule may change ε between an update and the choice after it


def _follow_the_run(behaviour: Any, run: EpisodicRun) -> None:
    if not isinstance(behaviour, EpsilonGreedy):
        raise TypeError("FreeEpsilon needs a learner whose `behaviour` is an EpsilonGreedy.")

    def policy(self: EpsilonGreedy, situations: Situations, tolerance: float | Floats = 0.0) -> Policy:
        greedy = self.greedy(situations, tolerance)
        was_greedy = greedy[np.arange(len(greedy)), run.trace.actions[: len(greedy)]]
        weights = np.where(was_greedy[:, None], greedy, self.exploring(situations) * ~greedy)
        return Policy(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300), greedy)

    replace_members(behaviour, {"policy": policy})


# The policy of each step, given whether its action was a greedy one. That is the same for every ε.
AS_IT_EXPLORED = Change(behaviour=(_follow_the_run,))


def epsilon_range(
    trace: Trace, known: Bools, highest: float, table: Floats | None, learners: tuple[Any, Any] | None
) -> tuple[Floats, Floats]:
    """The least and the most that ε can have been on each step.

    `learners` learnt with the `highest` ε and with 0, and `known` marks the steps on which their action values agreed.
    An entry that was updated once, from known values, lies as far between theirs as its ε does. The next choice was
    made from the same values, and should have had that ε.
    """
    least, most = np.zeros(len(known)), np.full(len(known), highest)
    if table is None or learners is None or getattr(learners[0], "n", 1) != 1:
        return least, most
    low, high = (np.asarray(learner.values) for learner in learners)
    exact = (low == high) & np.isfinite(table)
    if exact.all():
        return least, most
    noise = _ROUNDING * np.abs(low).max() + 4 * np.abs(table - low).max(initial=0, where=exact)
    entries = [(*np.atleast_1d(step.state).tolist(), step.action) for step in trace.steps]
    visits = Counter(entries)
    shown: dict[int, tuple[float, float]] = {}
    for row in np.flatnonzero(known[:-1] & known[1:] & ~trace.is_last[:-1]).tolist():
        entry = entries[row]
        if visits[entry] == 1 and (width := high[entry] - low[entry]) > noise and np.isfinite(table[entry]):
            shown[row + 1] = highest * (high[entry] - table[entry]) / width, highest * noise / width
    rows = list(shown)
    for index, row in enumerate(rows):
        epsilon, error = shown[row]
        episode = trace.episode_numbers[row]
        near = [
            shown[each][0] for each in rows[max(index - 1, 0) : index + 2] if trace.episode_numbers[each] == episode
        ]
        least[row] = max(min(near), epsilon / _DRIFT) - error
        most[row] = min(max(near), epsilon * _DRIFT) + error
    return least.clip(0, highest), most.clip(0, highest)


def on_the_rate(choices: Choices) -> tuple[list[Tally], list[Tally]]:
    """Bets that the run explored more than the most that ε can have been, or less than the least.

    The first list is on the steps whose ε the table shows, and the second on the others.
    """
    assert choices.epsilon_range is not None
    least, most = choices.epsilon_range
    run, explored = choices.run, choices.explored
    share = (1 - choices.policy.greedy.mean(axis=1)) * choices.judged  # of exploring steps that can be told
    is_shown = (least > 0) | (most < most.max())
    length, clock = run.planned or int(run.clock[-1]) + 1, run.clock[: len(choices)]
    # Schedules change fastest at first, so the spans double in length.
    ends = [0, *(min(2**power, length) for power in range((length - 1).bit_length() + 1))]
    event = f"you chose an {run.action_word} other than the best"
    shown, not_shown = [], []
    for first, last in [(0, length), *pairwise(ends)]:
        during = share * ((first <= clock) & (clock < last))
        when = f"In {run.unit} {last}" if last == first + 1 else f"In {run.unit}s {first + 1} to {last}"
        where_shown = f"{when}, on the steps whose ε shows in your values, {event}"
        shown.append(_one_sided(tally(where_shown, during * is_shown * most, explored), too_many=True))
        shown.append(_one_sided(tally(where_shown, during * least, explored), too_many=False))
        not_shown.append(_one_sided(tally(f"{when}, {event}", during * ~is_shown * most, explored), too_many=True))
    return shown, not_shown


def _one_sided(counted: Tally, too_many: bool) -> Tally:
    is_beyond = counted.observed > counted.expected if too_many else counted.observed < counted.expected
    return counted if is_beyond else Tally(counted.event, 0, 0.0, 0)
