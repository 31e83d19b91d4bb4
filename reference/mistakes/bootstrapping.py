"""Mistakes that the temporal-difference learners of action values and of state values share."""

from collections.abc import Callable, Sequence
from typing import Any

from reference.changes import Change, Mistake, learning_with
from reference.mistakes.returns import gamma_mistakes
from reference.mistakes.words import ACTIONS, USUAL_RATES, Words

BEHAVIOUR_RECOMPUTED = (
    "ratios that divide by an action's probability at the time of the update. Store the one that it had when chosen."
)
_AT_THE_END = "When an episode ends, make every update that is still waiting, oldest first."


def _finishing(starts: Callable[[int, int], Sequence[int]]) -> Change:
    """At an episode's end, updates only the waiting steps `starts(count, n)`, in that order."""

    def finish_episode(self: Any) -> None:
        waiting = self.waiting
        if self.policy_once_a_step:
            self.policy_values = self.values.copy()
        for start in starts(len(waiting), self.n):
            self.waiting = waiting[start:]
            self.update_oldest()
        self.waiting, self.policy_values = [], self.values

    return learning_with(finish_episode=finish_episode)


def update_mistakes(words: Words) -> list[Mistake[Change]]:
    """Those that one step is enough to show."""
    return [
        *gamma_mistakes(words),
        *words.fit(
            "alpha_hard_coded",
            "a step size that does not come from {prefix}alpha.",
            *(learning_with(step_size=rate) for rate in USUAL_RATES),
        ),
        *words.fit(
            "last_update_skipped",
            "learning that never updates an episode's last step. Its target is its reward alone.",
            _finishing(lambda count, n: range(count - 1)),
        ),
        *words.fit(
            "bootstraps_after_cut",
            "a value that is added after an episode was cut. In this task, `truncated` ends the return too.",
            learning_with(cut_is_end=False),
        ),
    ]


def order_mistakes(words: Words = ACTIONS) -> list[Mistake[Change]]:
    """For a task that says when the next action is chosen."""
    return [
        *words.fit(
            "chooses_after_update",
            "a next action that is chosen after the step's update. Choose it before.",
            learning_with(chooses_early=False),
        ),
        *words.fit(
            "chooses_before_update",
            "a next action that is chosen before the step's update. Choose it afterwards.",
            learning_with(chooses_early=True),
        ),
    ]


def waiting_mistakes(words: Words) -> list[Mistake[Change]]:
    """Mistakes in when an n-step update is made."""
    return [
        *words.fit(
            "n_off_by_one",
            "updates that look one step too far ahead, or one too few. Each uses n rewards.",
            learning_with(n=lambda n: n + 1),
            learning_with(n=lambda n: max(n - 1, 1)),
        ),
        *words.fit(
            "waiting_updates_dropped",
            "learning that leaves out the last n - 1 steps of an episode. " + _AT_THE_END,
            _finishing(lambda count, n: [0]),
            _finishing(lambda count, n: [0] if count == n else []),
        ),
        *words.fit(
            "last_updates_newest_first",
            "an episode's last updates made backwards. " + _AT_THE_END,
            _finishing(lambda count, n: range(count)[::-1]),
        ),
        *words.fit(
            "policy_once_a_step",
            "one target policy for all of an episode's last updates. Compute it afresh for each.",
            learning_with(policy_once_a_step=True),
        ),
        *words.fit(
            "policy_for_every_update",
            "a new target policy for each of an episode's last updates. In this edition they all use the first one's.",
            learning_with(policy_once_a_step=False),
        ),
    ]
