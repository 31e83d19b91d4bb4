"""The events whose frequencies are bet on. docs/statistics.md says why such bets do not fail correct work."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from grader.audit.choices import Choices
from grader.checks.evalues import Tally, refuting, tally
from reference.arrays import Bools, Floats, Ints

# The histogram's gambler starts as if each action had been explored this often, as expected.
_PRIOR_COUNT = 30.0
# A run that would show an error of 5% in its rate by this many standard deviations gets a second look more readily.
_SENSITIVE, _SMALL_ERROR = 3.5, 0.05
_DOUBTFUL_RATE = 1.8  # standard deviations


class Bets:
    """All bets on one run. Which there are depends on the settings alone, never on the actions."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._word = choices.run.action_word
        is_random = bool(choices.chance_of_exploring.any())
        self._tallies: list[Tally] = []
        if is_random and choices.has_greedy_step:
            self._tallies = [*self._on_the_rate(), *self._on_explored_actions()]
        elif is_random:
            self._tallies = self._on_drawn_actions()

    def refuted(self, false_fail_rate: float) -> Tally | None:
        """The tally to show, if the frequencies refute a correct solution."""
        if found := refuting(self._tallies, false_fail_rate / 2):
            return found
        if self._tallies and self._histogram_evidence >= -math.log(false_fail_rate / 2):
            return max(self._on_each_action(), key=_deviations)
        return None

    def refute_where_exploring_goes(self, level: float) -> bool:
        """Whatever the rate of exploring. This is for advice, and decides no verdict."""
        if not self._choices.explored.any():
            return False
        return bool(refuting(self._on_explored_actions(), level)) or self._histogram_evidence >= -math.log(level)

    def are_doubtful(self) -> bool:
        """Whether a longer run is worth playing. This decides no verdict, so it may be rough."""
        if not self._tallies:
            return False
        if max(map(_deviations, self._tallies)) > math.sqrt(2 * math.log(8 * len(self._tallies))):
            return True
        if self._histogram_evidence > 3:
            return True
        rate = self._tallies[0]
        with_small_error = rate._replace(observed=round(rate.expected * (1 - _SMALL_ERROR)))
        return _deviations(with_small_error) > _SENSITIVE and _deviations(rate) > _DOUBTFUL_RATE

    def _spans(self, parts: list[tuple[float, float]]) -> list[tuple[str, slice]]:
        """Stretches of the planned length. One of the played length would depend on later actions, as no bet may."""
        run, clock = self._choices.run, self._choices.run.clock[: len(self._choices)]
        if run.planned:
            spans = [(int(run.planned * start), int(run.planned * end)) for start, end in parts]
        else:
            spans = [(first, max(first + 1, int(clock[-1]) + 1)) for first in (0, 10, 100)]
        rows = np.searchsorted(clock, spans).tolist()
        names = [f"In {run.unit}s {first + 1} to {last}" for first, last in spans]
        return [(name, slice(*ends)) for name, ends in zip(names, rows, strict=True)]

    def _on_the_rate(self) -> list[Tally]:
        """How often exploring happens, and when."""
        chances, explored = self._choices.chance_of_exploring, self._choices.explored
        event = f"you chose an {self._word} other than the best"
        spans = self._spans([(0, 1), (0, 1 / 2), (1 / 2, 1), (0, 1 / 8), (7 / 8, 1)])
        tallies = [tally(f"{when}, {event}", chances[rows], explored[rows]) for when, rows in spans]
        starts = self._choices.run.trace.starts
        tallies.append(tally(f"On the first step of an episode, {event}", chances[starts], explored[starts]))
        for when, among in (("one that explored", explored[:-1]), ("a greedy one", ~explored[:-1])):
            tallies.append(tally(f"On the step after {when}, {event}", chances[1:] * among, explored[1:]))
        return tallies

    @cached_property
    def _exploring_steps(self) -> tuple[Ints, Floats]:
        """The rows that explored, and for each the chance of every action, given that it explores."""
        choices = self._choices
        rows = np.flatnonzero(choices.explored)
        shares = (choices.policy.probabilities * ~choices.policy.greedy).T.take(rows, axis=1).T
        return rows, shares / choices.chance_of_exploring[rows, None]

    def _on_each_action(self) -> list[Tally]:
        rows, shares = self._exploring_steps
        lead = "When exploring, you chose" if self._choices.has_greedy_step else "You chose"
        actions = self._choices.actions[rows]
        open_outcomes = (shares > 0) & (shares < 1 - 1e-12)
        taken = actions[open_outcomes[np.arange(len(rows)), actions]]
        columns = (
            open_outcomes.sum(axis=0),
            (shares * open_outcomes).sum(axis=0),
            np.bincount(taken, None, shares.shape[1]),
        )
        counts = zip(*(column.tolist() for column in columns), strict=True)
        return [Tally(f"{lead} {self._word} {action}", *each) for action, each in enumerate(counts)]

    def _on_explored_actions(self) -> list[Tally]:
        """Where exploring goes."""
        rows, shares = self._exploring_steps
        values = self._choices.values.T.take(rows, axis=1).T
        actions, word = self._choices.actions[rows], self._word
        targets = self._targets(values, actions)
        runner_up = np.where(shares > 0, values, -np.inf).argmax(axis=1)
        targets[f"the {word} with the second-highest {self._choices.value_name}"] = runner_up
        targets[f"the {word} after the best one"] = (values.argmax(axis=1) + 1) % values.shape[1]
        events = self._events(shares, values, actions, targets)
        others = [tally(f"When exploring, you chose {name}", chances, happened) for name, chances, happened in events]
        return self._on_each_action() + others

    def _on_drawn_actions(self) -> list[Tally]:
        """Bets on each action, in ever shorter spans: a faulty learner may lean one way now and another later."""
        choices = self._choices
        chances = choices.policy.probabilities * choices.judged[:, None]
        targets = {f"the {self._word} with the highest {choices.value_name}": choices.values.argmax(axis=1)}
        targets |= {f"{self._word} {action}": np.full(len(choices), action) for action in range(chances.shape[1])}
        targets |= self._targets(choices.values, choices.actions)
        names, event_chances, happened = zip(
            *self._events(chances, choices.values, choices.actions, targets), strict=True
        )
        table = np.array(event_chances)
        open_outcomes = (table > 0) & (table < 1 - 1e-12)
        counted = np.array([open_outcomes, table * open_outcomes, np.array(happened) & open_outcomes], np.float64)
        parts = [part for count in (1, 2, 4, 8) for part in pairwise(np.linspace(0, 1, count + 1).tolist())]
        return [
            Tally(f"{when}, {name} was chosen", int(trials), expected, int(observed))
            for when, rows in self._spans(parts)
            for name, (trials, expected, observed) in zip(
                names, counted[..., rows].sum(axis=-1).T.tolist(), strict=True
            )
        ]

    def _targets(self, values: Floats, actions: Ints) -> dict[str, Ints]:
        """Actions that faulty code might favour: one for each step."""
        previous = np.append(0, actions)[:-1]
        return {
            f"the {self._word} with the lowest {self._choices.value_name}": values.argmin(axis=1),
            f"the same {self._word} as the time before": previous,
            f"the {self._word} after that of the time before": (previous + 1) % values.shape[1],
        }

    def _events(
        self, chances: Floats, values: Floats, actions: Ints, targets: dict[str, Ints]
    ) -> list[tuple[str, Floats, Bools]]:
        """For the targets and some groups of actions: a name, the chance at each step, and whether it happened."""
        rows, count = np.arange(len(actions)), values.shape[1]
        events = [(name, chances[rows, target], actions == target) for name, target in targets.items()]
        numbers = np.arange(count)
        for name, group in (
            (f"one of the first {count // 2} {self._word}s", numbers < count // 2),
            (f"the first or the last {self._word}", (numbers == 0) | (numbers == count - 1)),
        ):
            events.append((name, chances @ group.astype(float), group[actions]))
        with np.errstate(invalid="ignore"):  # infinite values have no mean
            above = values > values.mean(axis=1, keepdims=True)
        name = f"an {self._word} with an above-average {self._choices.value_name}"
        return [*events, (name, (chances * above).sum(axis=1), above[rows, actions])]

    @cached_property
    def _histogram_evidence(self) -> float:
        """The log of a gambler's wealth, who bets on the actions that were explored more than expected so far.

        The bets of each step are at fair odds and are set before it, so the wealth is a martingale with mean 1.
        """
        rows, shares = self._exploring_steps
        every, actions = np.arange(len(rows)), self._choices.actions[rows]
        taken = np.zeros_like(shares)
        taken[every, actions] = 1
        weights = (_PRIOR_COUNT + taken.cumsum(axis=0) - taken) / (_PRIOR_COUNT + shares.cumsum(axis=0) - shares)
        return float(np.log(weights[every, actions] / (shares * weights).sum(axis=1)).sum())


def _deviations(counted: Tally) -> float:
    """How far the count is from the expected one, in standard deviations. It suits rare events too."""
    _, trials, expected, observed = counted
    if not 0 < expected < trials:
        return 0.0
    pairs = (observed, expected), (trials - observed, trials - expected)
    return math.sqrt(max(2 * sum(count * math.log(count / mean) for count, mean in pairs if count), 0))
