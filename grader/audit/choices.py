"""A run's actions, beside the probabilities that a learner gave them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.audit.run import EpisodicRun
from reference.arrays import Bools, Floats, Ints
from reference.policies import Policy

TIE_TOLERANCE = 2e-4
"""Values this close count as tied. It covers float32, and any order of summing."""


@dataclass(frozen=True)
class Choices:
    """Row t of `policy` and `values` is what the learner knew before action t. They may stop before the run does."""

    run: EpisodicRun
    policy: Policy
    values: Floats  # (steps, actions): what the policy ranks actions by
    has_greedy_step: bool
    value_name: str
    unknown: Bools | None = None  # the steps whose policy depends on something that the trace does not show
    epsilon_range: tuple[Floats, Floats] | None = None  # where ε is free: the least and the most on each step

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def actions(self) -> Ints:
        return self.run.trace.actions[: len(self)]

    @cached_property
    def judged(self) -> Bools:
        unjudged = self.run.unjudged
        judged = np.ones(len(self), bool) if unjudged is None else ~unjudged[: len(self)]
        return judged if self.unknown is None else judged & ~self.unknown

    @cached_property
    def explored(self) -> Bools:
        """The steps whose action was not a greedy one."""
        explored: Bools = ~self.policy.greedy[np.arange(len(self)), self.actions] & self.judged
        return explored

    @cached_property
    def chance_of_exploring(self) -> Floats:
        """The chance of an action that is not greedy. It is the same under any way of breaking ties."""
        chances: Floats = (self.policy.probabilities * ~self.policy.greedy).sum(axis=1) * self.judged
        return chances

    @cached_property
    def _chance_of_action(self) -> Floats:
        chances: Floats = self.policy.probabilities[np.arange(len(self)), self.actions]
        return chances

    def first_impossible(self) -> int | None:
        impossible = ~(self._chance_of_action > 0) & self.judged
        return int(impossible.argmax()) if impossible.any() else None

    @cached_property
    def log_likelihood(self) -> float:
        """With the greedy actions pooled. Call it only if no action was impossible."""
        chances = np.where(self.explored, self._chance_of_action, 1 - self.chance_of_exploring)
        return float(np.log(np.maximum(chances, 1e-300)).sum())

    def best_action(self, row: int) -> int:
        greedy = self.policy.greedy[row]
        return int(np.where(greedy | ~greedy.any(), self.values[row], -np.inf).argmax())

    def why_not(self, row: int) -> str:
        """Says what is wrong with a step's action."""
        run, values, action, best = self.run, self.values[row], int(self.actions[row]), self.best_action(row)
        took = f"you {run.verb} {run.describe_action(action)}"
        if (state := run.describe_state(row)) is not None:
            took += f" in state {state}"
        if values[best] == np.inf:
            return f"{took} again, but {run.describe_action(best)} is still untried"
        gap = values[best] - values[action]
        if not gap > TIE_TOLERANCE:
            reason = f"{run.describe_action(best)} is as good ({values[best]:z.4f}) and comes first"
            return f"{took}, but {reason if self.policy.greedy[row].any() else 'its probability there is 0'}"
        digits = 5 if gap < 0.02 else 2
        contrast = (
            f"{run.describe_action(best)} the best ({values[best]:.{digits}f} against {values[action]:.{digits}f})"
        )
        if self.value_name != "estimate":
            return f"{took}, but by {self.value_name} {run.experience} {contrast}"
        return f"{took}{' on a greedy step' if self.has_greedy_step else ''}, but {run.experience} {contrast}"
