"""Holds a series of actions against the probabilities that a correct learner gave them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from grader.checks.evalues import Tally, tally
from reference.arrays import Bools, Floats, Ints
from reference.policies import Policy

# Estimates this close count as tied. It covers float32, and any order of summing.
TIE_TOLERANCE = 2e-4


@dataclass(frozen=True)
class Choices:
    """Row t of `policy` and `values` is what the learner knew before action t."""

    actions: Ints
    policy: Policy
    values: Floats  # (steps, actions): what the policy ranks actions by
    noun: str = "action"
    first_step: int = 1  # the number that messages give to row 0
    measure: str = "estimate"  # what messages call one of the `values`

    def since(self, step: int) -> Self:
        if step == 0:
            return self
        policy = Policy(self.policy.probabilities[step:], self.policy.greedy[step:])
        actions, values = self.actions[step:], self.values[step:]
        return replace(self, actions=actions, policy=policy, values=values, first_step=self.first_step + step)

    @cached_property
    def explored(self) -> Bools:
        """The steps whose action was not a greedy one."""
        explored: Bools = ~self.policy.greedy[np.arange(len(self.actions)), self.actions]
        return explored

    @cached_property
    def _chosen(self) -> Floats:
        chances: Floats = self.policy.probabilities[np.arange(len(self.actions)), self.actions]
        return chances

    @cached_property
    def _exploring(self) -> Floats:
        """The chance of not being greedy, which is the same under any way of breaking ties."""
        chances: Floats = (self.policy.probabilities * ~self.policy.greedy).sum(axis=1)
        return chances

    def first_impossible(self) -> int | None:
        impossible = ~(self._chosen > 0)
        return int(impossible.argmax()) if impossible.any() else None

    def log_likelihood(self) -> float:
        """With the greedy actions pooled. Call it only if no action was impossible."""
        return float(np.log(np.where(self.explored, self._chosen, 1 - self._exploring)).sum())

    def contrast(self, step: int) -> str:
        """Says how the action of a step compares with the best."""
        values, action = self.values[step], self.actions[step]
        best = int(values.argmax())
        gap = values[best] - values[action]
        digits = 2 if not 0 < gap < 0.02 else 5
        return f"{self.noun} {best} the best ({values[best]:.{digits}f} against {values[action]:.{digits}f})"

    def tallies(self) -> list[Tally]:
        """Bets on how often exploring happens, when it happens, and where it goes."""
        return [*self._rate_tallies(), *self._target_tallies()]

    def _rate_tallies(self) -> list[Tally]:
        steps, chances, explored = len(self.actions), self._exploring, self.explored
        event = f"you chose an {self.noun} other than the best"
        spans = [(0, steps), (0, steps // 2), (steps // 2, steps), (0, steps // 8), (steps - steps // 8, steps)]
        first = self.first_step
        tallies = [
            tally(f"In steps {first + a} to {first + b - 1}, {event}", chances[a:b], explored[a:b]) for a, b in spans
        ]
        for when, among in (("one that explored", explored[:-1]), ("a greedy one", ~explored[:-1])):
            tallies.append(tally(f"On the step after {when}, {event}", chances[1:] * among, explored[1:]))
        return tallies

    def _target_tallies(self) -> list[Tally]:
        rows = np.flatnonzero(self.explored)
        if not len(rows):
            return []
        actions, greedy, values = self.actions[rows], self.policy.greedy[rows], self.values[rows]
        shares = self.policy.probabilities[rows] * ~greedy / self._exploring[rows, None]
        count, every = shares.shape[1], np.arange(len(rows))
        lead = "When exploring, you chose"
        tallies = [tally(f"{lead} {self.noun} {a}", shares[:, a], actions == a) for a in range(count)]
        previous = np.append(0, actions[:-1])
        for name, target in (
            (f"the {self.noun} with the second-highest estimate", np.where(greedy, -np.inf, values).argmax(axis=1)),
            (f"the {self.noun} with the lowest estimate", values.argmin(axis=1)),
            (f"the same {self.noun} as the time before", previous),
            (f"the {self.noun} after that of the time before", (previous + 1) % count),
            (f"the {self.noun} after the best one", (values.argmax(axis=1) + 1) % count),
        ):
            tallies.append(tally(f"{lead} {name}", shares[every, target], actions == target))
        for name, group in (
            (
                f"one of the first {count // 2} {self.noun}s",
                np.broadcast_to(np.arange(count) < count // 2, shares.shape),
            ),
            (f"an {self.noun} with an above-average estimate", values > values.mean(axis=1, keepdims=True)),
        ):
            tallies.append(tally(f"{lead} {name}", (shares * group).sum(axis=1), group[every, actions]))
        return tallies


@dataclass(frozen=True)
class DrawnChoices(Choices):
    """For a policy with no greedy step, such as a softmax. It has no ties to break, so every probability is binding."""

    def log_likelihood(self) -> float:
        return float(np.log(self._chosen).sum())

    def tallies(self) -> list[Tally]:
        """Bets on each action, in ever shorter spans: a faulty learner may lean one way now and another later."""
        steps, count = self.values.shape
        previous = np.append(0, self.actions[:-1])
        targets = {
            f"the {self.noun} with the highest {self.measure}": self.values.argmax(axis=1),
            **{f"{self.noun} {action}": np.full(steps, action) for action in range(count)},
            f"the {self.noun} with the lowest {self.measure}": self.values.argmin(axis=1),
            f"the same {self.noun} as the time before": previous,
            f"the {self.noun} after that of the time before": (previous + 1) % count,
        }
        bets = [
            (name, self.policy.probabilities[np.arange(steps), target], self.actions == target)
            for name, target in targets.items()
        ]
        above = self.values > self.values.mean(axis=1, keepdims=True)
        name = f"an {self.noun} with an above-average {self.measure}"
        bets.append((name, (self.policy.probabilities * above).sum(axis=1), above[np.arange(steps), self.actions]))
        spans = [span for parts in (1, 2, 4, 8) for span in pairwise(steps * i // parts for i in range(parts + 1))]
        first = self.first_step
        return [
            tally(f"In steps {first + a} to {first + b - 1}, {name} was chosen", chances[a:b], happened[a:b])
            for a, b in spans
            for name, chances, happened in bets
        ]
