"""Mistakes in returns, and in which steps of an episode are learnt from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reference.changes import Change, Mistake, learning_with, named, renamed, seeing, skipping
from reference.mistakes.averaging import average_mistakes
from reference.mistakes.words import USUAL_GAMMAS, VALUES, Words
from reference.monte_carlo import discounted_returns
from reference.trace import RecordedEpisode

_RETURN = "From the last step back, G = gamma * G + R, where R followed that step's action."


def returning(returns: Callable[[list[float], float], Sequence[float]]) -> Change:
    """Takes `returns(rewards, gamma)` for an episode's returns."""
    return learning_with(returns=lambda self, rewards: returns(rewards, self.gamma))


def rewarded(altered: Callable[[list[float]], list[float]]) -> Change:
    """Computes the right returns of `altered(rewards)`."""
    return returning(lambda rewards, gamma: discounted_returns(altered(rewards), gamma))


def visiting(chosen: Callable[[list[Any]], list[Any]]) -> Change:
    """Learns from `chosen(visits)`. An episode's visits go from its last step back."""
    return learning_with(visits=lambda self, episode: chosen(type(self).visits(self, episode)))


def _last_visits(self: Any, episode: RecordedEpisode) -> list[Any]:
    self.first_visit = False
    forwards = type(self).visits(self, episode)[::-1]
    return list({visit[0]: visit for visit in forwards}.values())


def _summed_forwards(rewards: list[float], gamma: float) -> list[float]:
    return discounted_returns(rewards[::-1], gamma)[::-1]


def _discounted_from_the_start(rewards: list[float], gamma: float) -> list[float]:
    return discounted_returns([gamma**step * reward for step, reward in enumerate(rewards)], 1.0)


REWARDS_EARLY = rewarded(lambda rewards: [*rewards[1:], 0.0])
REWARDS_LATE = rewarded(lambda rewards: [0.0, *rewards[:-1]])
REWARDS_ROTATED = rewarded(lambda rewards: [rewards[-1], *rewards[:-1]])
FIRST_REWARD_DISCOUNTED = returning(
    lambda rewards, gamma: [gamma * each for each in discounted_returns(rewards, gamma)]
)
FIRST_STEP_SKIPPED = skipping(lambda run: run.trace.step_numbers == 0)
LAST_STEP_SKIPPED = skipping(lambda run: run.trace.is_last)
LAST_VISIT_SKIPPED = visiting(lambda visits: visits[1:])
FIRST_VISITS_ONLY = learning_with(first_visit=True)
LAST_VISITS_ONLY = learning_with(visits=_last_visits)
NEXT_STATES = seeing(lambda trace: replace(trace, states=trace.next_states))


def gamma_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """Mistakes in the discount, for any learner with a `gamma`."""
    return [
        *words.fit("ignores_gamma", "learning without a discount. Use {prefix}gamma.", learning_with(gamma=1.0)),
        *words.fit(
            "gamma_hard_coded",
            "a discount that does not come from {prefix}gamma.",
            *(learning_with(gamma=gamma) for gamma in USUAL_GAMMAS),
        ),
    ]


def return_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """Mistakes in turning an episode into returns, for any learner with `returns(rewards)`."""
    return [
        *gamma_mistakes(words),
        *words.fit(
            "rewards_shifted",
            "rewards that are one step early or late. " + _RETURN,
            REWARDS_EARLY,
            REWARDS_LATE,
            REWARDS_ROTATED,
        ),
        *words.fit(
            "first_step_skipped",
            "a loop that leaves out the first step of each episode. range(T - 1, 0, -1) stops before 0.",
            FIRST_STEP_SKIPPED,
        ),
        *words.fit(
            "last_step_skipped",
            "learning that leaves out the last step of each episode. That step and its reward count too.",
            LAST_STEP_SKIPPED,
            LAST_VISIT_SKIPPED,
        ),
        *words.fit(
            "stores_next_state",
            "returns that go to the state after each step. Record the state before you overwrite it.",
            NEXT_STATES,
        ),
        *words.fit(
            "returns_summed_forwards",
            "returns that add up the rewards before a step. " + _RETURN,
            returning(_summed_forwards),
        ),
        *words.fit(
            "reward_for_return", "averages of single rewards, not of returns. " + _RETURN, learning_with(gamma=0.0)
        ),
        *words.fit(
            "discounts_from_the_start",
            "discounting that counts from the start of the episode, not from each step. " + _RETURN,
            returning(_discounted_from_the_start),
        ),
        *words.fit(
            "discounts_first_reward",
            "returns whose first reward is discounted too. " + _RETURN,
            FIRST_REWARD_DISCOUNTED,
        ),
        *words.fit(
            "one_return_for_all_steps",
            "one return for all steps of an episode. " + _RETURN,
            returning(lambda rewards, gamma: discounted_returns(rewards, gamma)[:1] * len(rewards)),
            returning(lambda rewards, gamma: [sum(rewards)] * len(rewards)),
        ),
    ]


def _leave_unvisited_undefined(learner: Any, run: Any) -> None:
    """Only the result is affected, so it is changed after the last episode."""
    last_episode = run.trace.episodes[-1]

    def update(episode: RecordedEpisode) -> None:
        type(learner).update(learner, episode)
        if episode is last_episode:
            learner.values[learner.counts == 0] = np.nan

    learner.update = update


def _in_truncated_episodes(run: Any) -> Any:
    trace = run.trace
    return ~trace.terminated[trace.is_last][trace.episode_numbers]


def prediction_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """All the usual ways to get a `MonteCarlo` learner's values wrong."""
    averaging = [each for each in average_mistakes(words) if not each.name.startswith("one_count_for_all")]
    return [
        *return_mistakes(words),
        *renamed(averaging, never_averages="constant_step_size"),
        *words.fit(
            "unvisited_not_zero",
            "a division of 0 by 0 for entries without visits. They keep their first value, 0.",
            Change(learner=(_leave_unvisited_undefined,)),
        ),
    ]


def control_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """Those, and the ones that need a table of action values."""
    shared_counts = named(average_mistakes(words), "one_count_for_all_actions")
    return [
        *prediction_mistakes(words),
        *renamed(shared_counts, one_count_for_all_actions="counts_per_state"),
        *words.fit(
            "first_visit_only",
            "learning from the first visit of a pair in each episode. Here every visit counts.",
            FIRST_VISITS_ONLY,
        ),
        *words.fit(
            "last_visit_only",
            "learning from the last visit of a pair in each episode. Here every visit counts.",
            LAST_VISITS_ONLY,
        ),
        *words.fit(
            "drops_truncated_episodes",
            "learning from terminated episodes only. A truncated one counts too, with the rewards that it had.",
            skipping(_in_truncated_episodes),
        ),
        *words.fit(
            "updates_first_pair_only",
            "learning from the first step of each episode alone. The later steps count too.",
            visiting(lambda visits: visits[-1:]),
        ),
    ]
