"""Replays a student's rollouts: what Monte Carlo policy iteration would have estimated and done after each round."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from grader.audit.gridworld.answers import FIRST_POLICY, action_name, contrast, greedy_choices
from grader.audit.gridworld.rollouts import Run
from grader.checks.choices import Choices
from grader.checks.evalues import refuting, tally
from reference.arrays import Bools, Floats, Ints
from reference.gridworld import ACTIONS, STATES
from reference.policies import Policy

Table = TypeVar("Table", Floats, Ints, Bools)

_ROUNDING = 1e-5  # relative to the size of the returns: enough for float32


def discounts(run: Run) -> Floats:
    """The weight of each reward in a rollout's return."""
    return np.asarray(run.settings.gamma ** np.arange(run.settings.length), np.float64)


def totals(states: Ints, actions: Ints, amounts: Floats | float) -> Floats:
    """Sums `amounts` for each state and action within each round, which is the first axis."""
    sums = np.zeros((len(states), STATES, ACTIONS))
    np.add.at(sums, (np.indices(states.shape)[0], states, actions), amounts)
    return sums


def round_totals(run: Run, returns: Floats) -> tuple[Floats, Floats]:
    """Each round's sum and count of returns for each first pair, as (rounds, states, actions)."""
    first = run.states[..., 0], run.actions[..., 0]
    return totals(*first, returns), totals(*first, 1)


def running_means(sums: Floats, counts: Floats) -> Floats:
    return np.asarray(sums.cumsum(axis=0) / np.maximum(counts.cumsum(axis=0), 1))


def averaged(run: Run, returns: Floats) -> Floats:
    """Q after each round."""
    return running_means(*round_totals(run, returns))


def improved(run: Run, values: Floats, error: Floats) -> Bools:
    """The actions that the policy may take after each round."""
    return greedy_choices(values, error, run.any_tie)


def at_each_step(run: Run, tables: Table) -> Table:
    """From (rounds, states, actions) to (rounds, rollouts, steps, actions): the rows of the visited states."""
    return tables[np.arange(len(run.states))[:, None, None], run.states]


def followed(run: Run, policies: Bools) -> Bools:
    """The greedy actions at each step: those of the policy that the round before left."""
    return at_each_step(run, np.concatenate([FIRST_POLICY[None], policies[:-1]]))


def soften(greedy: Bools, epsilon: Floats | float) -> Floats:
    return np.asarray(greedy / greedy.sum(axis=-1, keepdims=True) * (1 - epsilon) + epsilon / ACTIONS)


def explored(run: Run, greedy: Bools) -> Floats:
    """The action probabilities at each step."""
    return soften(greedy, run.settings.epsilon or 0)


@dataclass(frozen=True)
class Learner:
    """Monte Carlo policy iteration in five parts. A mistake replaces one of them."""

    discount: Callable[[Run], Floats] = discounts
    average: Callable[[Run, Floats], Floats] = averaged
    improve: Callable[[Run, Floats, Floats], Bools] = improved
    follow: Callable[[Run, Bools], Bools] = followed
    explore: Callable[[Run, Bools], Floats] = explored


class Replay:
    """A learner, fed the rollouts of a run."""

    def __init__(self, learner: Learner, run: Run) -> None:
        self.run = run
        self._learner = learner
        self._weights = learner.discount(run)
        rewards = run.rewards[..., : len(self._weights)]
        weights = self._weights[: rewards.shape[-1]]
        self._values = learner.average(run, rewards @ weights)
        self._error = _ROUNDING * averaged(run, np.abs(rewards) @ weights)

    def against_values(self) -> str | None:
        """Objects to returned values that are not the estimates, whichever policy made the rollouts."""
        if (length := self.run.rewards.shape[-1]) < len(self._weights):
            return f"Your rollouts have {length} steps instead of {len(self._weights)}."
        returned, policy = self.run.answer
        final = self._values[-1]
        tolerance = 1e-4 + self._error[-1].max(axis=-1)
        chosen = final[np.arange(STATES), policy]
        # The two are the same for a greedy policy, and a wrong policy is not this skill's fault.
        if (agree := (np.abs(returned - [chosen, final.max(axis=-1)]) <= tolerance).any(axis=0)).all():
            return None
        state = agree.argmin()
        return (
            f"Your value of state {state} is {returned[state]:z.4f}, but your rollouts that start there with your "
            f"policy's {action_name(policy[state])} have the mean return {chosen[state]:z.4f}."
        )

    def against_policy(self, false_fail_rate: float) -> str | None:
        """Objects to actions, in the rollouts or in the returned policy, that these estimates would not lead to."""
        if (index := self.choices.first_impossible()) is not None:
            return self._not_greedy(index)
        policy, allowed = self.run.answer.policy, self._policies[-1]
        if not (greedy := allowed[np.arange(STATES), policy]).all():
            state = greedy.argmin()
            return (
                f"In state {state} the policy that you return takes {action_name(policy[state])}, but by the mean "
                f"returns of your rollouts {contrast(self._values[-1, state], allowed[state], policy[state])}."
            )
        if not self.run.settings.epsilon:
            return None
        choices, first = self.choices, slice(None, None, self.run.actions.shape[-1])
        chances = (choices.policy.probabilities * ~choices.policy.greedy)[first].sum(axis=-1)
        opening = tally("A rollout began with an action other than the best", chances, choices.explored[first])
        found = refuting([*choices.tallies(), opening], false_fail_rate)
        return str(found) if found else None

    @cached_property
    def choices(self) -> Choices:
        """Every step in a row, but for the forced first ones of exploring starts."""
        run = self.run
        greedy = self._learner.follow(run, self._policies)
        known = at_each_step(run, np.concatenate([np.zeros_like(self._values[:1]), self._values[:-1]]))
        policy = Policy(self._in_a_row(self._learner.explore(run, greedy)), self._in_a_row(greedy))
        return Choices(self._in_a_row(run.actions), policy, self._in_a_row(known))

    def _in_a_row(self, table: Table) -> Table:
        return table[:, :, self._forced :].reshape(-1, *table.shape[3:])

    @property
    def _forced(self) -> int:
        return int(self.run.settings.epsilon is None)

    @cached_property
    def _policies(self) -> Bools:
        return self._learner.improve(self.run, self._values, self._error)

    def _not_greedy(self, index: int) -> str:
        states, choices = self.run.states[..., self._forced :], self.choices
        turn, rollout, step = np.unravel_index(index, states.shape)
        action = choices.actions[index]
        reason = f"the first policy always takes {action_name(0)}"
        if turn:
            reason = f"after round {turn}, {contrast(choices.values[index], choices.policy.greedy[index], action)}"
        return (
            f"Round {turn + 1}, rollout {rollout + 1}, step {step + self._forced + 1}: in state "
            f"{states[turn, rollout, step]} you took {action_name(action)}, but {reason}."
        )
