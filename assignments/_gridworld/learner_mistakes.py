"""Known mistakes in Monte Carlo policy iteration."""

from typing import Any

import numpy as np

from grader.api import Change, RecordedEpisode, Situations, acting_with, learning_with, mistakes, named
from reference.arrays import Bools
from reference.gridworld import STATES
from reference.mdp import greedy_policy
from reference.mistakes import returns
from reference.mistakes.averaging import average_mistakes
from reference.mistakes.choosing import exploration_mistakes, exploring_at
from reference.mistakes.returns import returning, rewarded
from reference.monte_carlo import MonteCarlo, discounted_returns

from .answers import CONSTANT_START, FIRST_POLICY, LATER_TIES, searched_from
from .learner import FollowsThePolicy, RolloutLearner

_SHORTER = learning_with(length=lambda length: length - 1)
_LONGER = learning_with(length=lambda length: length + 1)


def _second_reward_undiscounted(rewards: list[float], gamma: float) -> list[float]:
    return [rewards[0] + discounted_returns([*rewards[1:], 0.0], gamma)[0]]


def _credit_the_greedy_action(self: RolloutLearner, episode: RecordedEpisode) -> list[Any]:
    [((state, _), following)] = RolloutLearner.visits(self, episode)
    return [((state, int(greedy_policy(self.after_rounds[-1][state]))), following)]


def _search_from(constant: float, keeps_action: bool) -> Change:
    def policies(self: RolloutLearner) -> Bools:
        found = [FIRST_POLICY]
        for values, greedy in zip(self.after_rounds[1:], RolloutLearner.policies(self)[1:], strict=True):
            found.append(searched_from(constant, values, greedy, found[-1 if keeps_action else 0]))
        return np.array(found)

    return learning_with(policies=policies)


def _improved_mid_round(self: FollowsThePolicy, situations: Situations, tolerance: Any) -> Bools:
    """A state has its new action once its own rollouts are done. While only some are, it may have any."""
    old = FollowsThePolicy.greedy(self, situations, tolerance)
    if len(old) == STATES:
        return old  # the returned policy
    states = self.learner.run.rollouts.states
    started = states[..., 0, None] == np.arange(STATES)
    share_done = (started.cumsum(axis=1) - started) / started.sum(axis=1, keepdims=True)
    done = np.take_along_axis(share_done, states, axis=-1).reshape(-1, 1)
    new = self.learner.policies()[np.arange(1, len(states) + 1)[:, None, None], states].reshape(len(done), -1)
    old[: len(done)] = np.where(done == 0, old[: len(done)], (done < 1) | new)
    return old


def _in_rounds(rounds: Any) -> Change:
    """The policy that is followed is the one after `rounds(finished, all)` rounds."""

    def followed(self: FollowsThePolicy, situations: Situations) -> Any:
        return rounds(FollowsThePolicy.rounds(self, situations), self.learner.run.settings.rounds)

    return acting_with(rounds=followed)


ESTIMATE_MISTAKES = [
    *returns.gamma_mistakes(),
    *named(average_mistakes(), "keeps_last_return", "counts_start_at_one"),
    *mistakes(
        "rewards_shifted",
        "Your rewards are a step out of line with their discounts. The first counts in full, the second gamma times, "
        "the third gamma squared times.",
        returns.FIRST_REWARD_DISCOUNTED,
        returns.FIRST_REWARD_DISCOUNTED + _SHORTER,
        returns.REWARDS_ROTATED,
        returning(_second_reward_undiscounted),
    ),
    *mistakes(
        "first_transition_skipped",
        "Your return leaves out the first step's reward.",
        rewarded(lambda rewards: [0.0, *rewards[1:]]),
        returns.REWARDS_EARLY,
        returns.REWARDS_EARLY + _LONGER,
    ),
    *mistakes("last_transition_skipped", "Your return ends a step early. It has mc_length rewards.", _SHORTER),
    *mistakes(
        "one_step_too_many",
        "Your return has one reward too many. The first step is one of the mc_length steps.",
        _LONGER,
    ),
    *mistakes(
        "discounts_backwards",
        "You discount the first reward most. G = γG + R is for going through the rewards from the last one back.",
        rewarded(lambda rewards: rewards[::-1]),
    ),
    *mistakes(
        "updates_every_pair",
        "You update every state and action of a rollout. Update only its first.",
        learning_with(visits=MonteCarlo.visits),
    ),
]

TIE_MISTAKES = mistakes(*LATER_TIES, learning_with(any_tie=True))

POLICY_MISTAKES = [
    *mistakes(*CONSTANT_START, *(_search_from(constant, keeps) for constant in (0, -1) for keeps in (False, True))),
    *mistakes(
        "improves_mid_round",
        "Your policy changes in the middle of a round. Improve it only after all of the round's rollouts.",
        acting_with(greedy=_improved_mid_round),
    ),
    *mistakes(
        "improves_first",
        "The policy that you return ignores the last round. In each round, make the rollouts first and then improve.",
        _in_rounds(lambda finished, rounds: np.minimum(finished, rounds - 1)),
    ),
    *mistakes(
        "improves_only_at_the_end",
        "All your rollouts follow the first policy. Improve it after every round.",
        _in_rounds(lambda finished, rounds: np.where(finished == rounds, rounds, 0)),
    ),
]

# The rest can be made only with ε-greedy rollouts.
SOFT_ESTIMATE_MISTAKES = mistakes(
    "credits_greedy_action",
    "You credit the return to the policy's action. Credit it to the first action that the rollout really took.",
    learning_with(visits=_credit_the_greedy_action),
)

EXPLORATION_MISTAKES = [
    *named(exploration_mistakes(), "never_explores", "epsilon_hard_coded", "epsilon_too_high", "epsilon_too_low"),
    *mistakes(
        "explores_first_step_only",
        "Only the first step of your rollouts explores. Make each step ε-greedy.",
        exploring_at(lambda epsilon, situations: epsilon * (situations.episode_steps == 0)),
    ),
    *mistakes(
        "first_step_never_explores",
        "The first step of your rollouts is always greedy. Make it ε-greedy, like the others.",
        exploring_at(lambda epsilon, situations: epsilon * (situations.episode_steps > 0)),
    ),
]
