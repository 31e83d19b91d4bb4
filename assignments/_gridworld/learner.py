"""Monte Carlo policy iteration, as a learner for the audit. A rollout is an episode."""

from typing import Any

import numpy as np

from grader.api import EpsilonGreedy, Policy, RecordedEpisode, Situations
from reference.arrays import Bools, Floats
from reference.averages import Entry
from reference.gridworld import ACTIONS, STATES
from reference.monte_carlo import MonteCarloControl

from .answers import FIRST_POLICY, action_name, greedy_choices
from .rollouts import RolloutRun

_ROUNDING = 1e-5  # relative to the size of the returns: enough for float32


class RolloutLearner(MonteCarloControl):
    """Only a rollout's first pair is updated, and the policy changes only after a whole round."""

    def __init__(self, run: RolloutRun) -> None:
        settings = run.settings
        super().__init__(STATES, ACTIONS, 0.0, settings.gamma)
        self.behaviour = FollowsThePolicy(settings.epsilon or 0.0, self)
        self.length = settings.length
        self.any_tie = run.any_tie
        self.run = run
        self.after_rounds = [self.values.copy()]  # Q at the start, and after each round
        self._rollouts = 0

    def action_values(self, states: list[int]) -> Floats:
        return self.after_rounds[-1].take(states, axis=0)

    def visits(self, episode: RecordedEpisode) -> list[tuple[Entry, float]]:
        return [((episode.states[0], episode.actions[0]), self.returns(episode.rewards[: self.length])[0])]

    def update(self, episode: RecordedEpisode) -> None:
        if len(self.after_rounds) > self.run.settings.rounds:
            return  # what follows the last round is the returned policy
        super().update(episode)
        self._rollouts += 1
        if self._rollouts % self.run.settings.rollouts == 0:
            self.after_rounds.append(self.values.copy())

    def errors(self) -> Floats:
        """How far rounding may have moved Q after each round: (rounds, states, actions)."""
        states, actions, rewards = self.run.rollouts
        sums, counts = np.zeros((2, len(states), STATES, ACTIONS))
        first_pairs = np.arange(len(states))[:, None], states[..., 0], actions[..., 0]
        np.add.at(sums, first_pairs, np.abs(rewards) @ self.gamma ** np.arange(rewards.shape[-1]))
        np.add.at(counts, first_pairs, 1)
        return np.asarray(_ROUNDING * sums.cumsum(axis=0) / np.maximum(counts.cumsum(axis=0), 1))

    def policies(self) -> Bools:
        """The actions that the policy may take at the start, and after each round."""
        improved = greedy_choices(np.array(self.after_rounds[1:]), self.errors(), self.any_tie)
        return np.concatenate([FIRST_POLICY[None], improved])


class FollowsThePolicy(EpsilonGreedy):
    """A greedy step takes the action of the policy that the round before left."""

    def __init__(self, epsilon: float, learner: RolloutLearner) -> None:
        super().__init__(epsilon)
        self.learner = learner

    def rounds(self, situations: Situations) -> Any:
        return situations.episodes // self.learner.run.settings.rollouts

    def greedy(self, situations: Situations, tolerance: Any) -> Bools:
        allowed: Bools = self.learner.policies()[self.rounds(situations), np.array(situations.states)]
        return allowed

    def policy(self, situations: Situations, tolerance: Any = 0.0) -> Policy:
        probabilities, _ = policy = super().policy(situations, tolerance)
        # The returned policy does not explore.
        greedy = self.greedy(Situations(*(column[-STATES:] for column in situations)), tolerance)  # type: ignore[arg-type]
        probabilities[-STATES:] = policy.greedy[-STATES:] = greedy
        return policy


def value_difference(run: Any, learner: RolloutLearner) -> str | None:
    """Objects to returned values that are not the estimates, whichever policy made the rollouts."""
    if (length := run.rollouts.rewards.shape[-1]) < learner.length:
        return f"Your rollouts have {length} steps instead of {learner.length}."
    returned, policy = run.returned
    tolerance = 1e-4 + learner.errors()[-1].max(axis=-1)
    chosen = learner.values[np.arange(STATES), policy]
    # The two are the same for a greedy policy, and a wrong policy is not this skill's fault.
    agree = (np.abs(returned - [chosen, learner.values.max(axis=-1)]) <= tolerance).any(axis=0)
    if agree.all():
        return None
    state = agree.argmin()
    return (
        f"Your value of state {state} is {returned[state]:z.4f}, but your rollouts that start there with your "
        f"policy's {action_name(policy[state])} have the mean return {chosen[state]:z.4f}."
    )
