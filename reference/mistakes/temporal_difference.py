"""Mistakes of the temporal-difference learners of action values."""

from collections.abc import Callable, Sequence
from typing import Any

from reference.changes import Change, Mistake, learning_with
from reference.mistakes.bootstrapping import BEHAVIOUR_RECOMPUTED, update_mistakes, waiting_mistakes
from reference.mistakes.words import VALUES, Words
from reference.temporal_difference import ExpectedSarsa, Sarsa, TreeBackup, Waiting, importance_ratio
from reference.trace import Step

_RATIOS = "Sarsa has a ratio for each of the n actions after the updated one, and Expected Sarsa for the first n - 1."


def _only(kinds: Any, change: Change) -> Change:
    """The change for learners of these classes. Others are left as they are."""

    def edit(learner: Any, run: Any) -> None:
        if isinstance(learner, kinds):
            for each in change.learner:
                each(learner, run)

    return Change(learner=(edit,))


def _moving_by(error: Callable[[Any, float, float, float], float]) -> Change:
    """Adds α × `error(learner, value, target, weight)` to a value."""

    def move(self: Any, state: int, action: int, target: float, weight: float) -> None:
        self.values[state, action] += self.step_size * error(self, self.values.item(state, action), target, weight)

    return learning_with(move=move)


def _expecting_by(chances: Callable[[Any, Step], Sequence[float]]) -> Change:
    def bootstrap(self: Any, step: Step) -> float:
        return float(self.values[step.next_state] @ chances(self, step))

    return _only(ExpectedSarsa | TreeBackup, learning_with(bootstrap=bootstrap))


def _epsilon_shared(greedy_share: Callable[[float], float], other_share: Callable[[float, int], float]) -> Change:
    def chances(self: Any, step: Step) -> list[float]:
        epsilon = 0.0 if self.off_policy else self.epsilon
        row = [other_share(epsilon, self.actions)] * self.actions
        row[self.greedy_action(step.next_state)] = greedy_share(epsilon)
        return row

    return _expecting_by(chances)


def _maximum(self: Any, step: Step) -> float:
    return float(self.values[step.next_state].max())


def _old_value_discounted_until_the_end(self: Any, steps: Sequence[Step]) -> float:
    """An episode's last update is often written separately, and has no discount to misplace."""
    value = 0.0 if self.is_end(steps[-1]) else self.values.item(steps[0].state, steps[0].action)
    return float(type(self).target(self, steps) + (1 - self.gamma) * value)


def one_step_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """The usual ways to get Sarsa, Expected Sarsa or Q-learning wrong."""
    return [
        *update_mistakes(words),
        *words.fit(
            "gamma_multiplies_error",
            "a discount on the old value too. The error is R + gamma * Q(next) - Q.",
            _moving_by(lambda self, value, target, weight: weight * (target - self.gamma * value)),
            _moving_by(lambda self, value, target, weight: weight * self.gamma * (target - value)),
            learning_with(target=_old_value_discounted_until_the_end),
        ),
        *words.fit(
            "old_value_not_subtracted",
            "updates that add the whole target. They should add alpha * (target - Q).",
            _moving_by(lambda self, value, target, weight: weight * target),
        ),
        *words.fit(
            "bootstraps_from_maximum",
            "targets with the next state's highest value. That is Q-learning's target, and not this method's.",
            learning_with(bootstrap=_maximum),
            _only(Sarsa, learning_with(bootstrap=_maximum)),
            _only(ExpectedSarsa, learning_with(bootstrap=_maximum)),
        ),
        *words.fit(
            "bootstraps_from_next_action",
            "targets with the value of the next action taken. That is Sarsa's target, and not this method's.",
            _only(ExpectedSarsa, learning_with(bootstrap=Sarsa.bootstrap)),
        ),
        *words.fit(
            "expectation_in_wrong_state",
            "an expectation by the policy of the state that you left. Use the policy of the next state.",
            _expecting_by(lambda self, step: self.target_policy(step.state)),
            _only(ExpectedSarsa, _expecting_by(lambda self, step: self.target_policy(step.state))),
        ),
        *words.fit(
            "expectation_with_other_epsilon",
            "an expectation with other probabilities. Each of K actions has epsilon / K, and the greedy one "
            "1 - epsilon more.",
            _epsilon_shared(lambda epsilon: 1 - epsilon, lambda epsilon, actions: epsilon / (actions - 1)),
            _epsilon_shared(lambda epsilon: 1 - epsilon, lambda epsilon, actions: epsilon / actions),
            _expecting_by(lambda self, step: [1 / self.actions] * self.actions),
        ),
    ]


def _discounted_once(self: Any, steps: Sequence[Step]) -> float:
    rewards = sum(self.gamma**k * step.reward for k, step in enumerate(steps))
    return float(rewards + (0.0 if self.is_end(steps[-1]) else self.gamma * self.bootstrap(steps[-1])))


def _with_own_ratio(learner: Any, run: Any) -> None:
    """The chance of an episode's first action was never needed, so it is worked out when its step arrives."""
    chances: list[float] = []

    def update(step: Step) -> None:
        if not chances:
            chances.append(learner.behaviour_chance(step._replace(next_state=step.state, next_action=step.action)))
        if step.next_action is not None:
            chances.append(learner.behaviour_chance(step))
        type(learner).update(learner, step)

    def weight() -> float:
        first, chance = learner.waiting[0].step, chances.pop(0)
        own = importance_ratio(learner.target_policy(first.state)[first.action], chance)
        return float(type(learner).weight(learner) * own) if learner.off_policy else 1.0

    learner.update, learner.weight = update, weight


def _ratio_with_todays_behaviour(self: Any, waiting: Waiting) -> float:
    return float(type(self).ratio(self, Waiting(waiting.step, self.behaviour_chance(waiting.step))))


def _backed_up_twice(self: Any, step: Step, following: float) -> float:
    chance = self.target_policy(step.next_state)[step.next_action]
    return float(self.expected_value(step.next_state) + chance * following)


def n_step_mistakes(words: Words = VALUES) -> list[Mistake[Change]]:
    """Those, and the mistakes of n-step and off-policy forms and of tree backup."""
    sampled = Sarsa | ExpectedSarsa
    return [
        *one_step_mistakes(words),
        *waiting_mistakes(words),
        *words.fit(
            "bootstrap_discounted_once",
            "a last value that is discounted by gamma. After n rewards it needs gamma ** n.",
            _only(sampled, learning_with(target=_discounted_once)),
        ),
        *words.fit(
            "no_ratios", "learning without importance sampling. " + _RATIOS, learning_with(corrected=lambda self: [])
        ),
        *words.fit(
            "ratio_of_updated_action",
            "ratios that include the updated action itself. " + _RATIOS,
            _only(sampled, Change(learner=(_with_own_ratio,))),
        ),
        *words.fit(
            "last_ratio_misplaced",
            "ratios that go one action too far, or stop one short. " + _RATIOS,
            _only(ExpectedSarsa, learning_with(corrected=Sarsa.corrected)),
            _only(Sarsa, learning_with(corrected=ExpectedSarsa.corrected)),
        ),
        *words.fit(
            "ratio_scales_target_only",
            "ratios that multiply only the target. They multiply the whole error, target - Q.",
            _moving_by(lambda self, value, target, weight: weight * target - value),
        ),
        *words.fit(
            "behaviour_recomputed",
            BEHAVIOUR_RECOMPUTED + " Choosing the next action after the step's update has the same effect.",
            learning_with(ratio=_ratio_with_todays_behaviour),
        ),
        *words.fit(
            "ignores_off_policy",
            "on-policy learning. With {prefix}off_policy, the target policy is greedy.",
            learning_with(off_policy=False),
        ),
        *words.fit(
            "tree_backup_with_ratios",
            "importance sampling in tree backup, which needs none.",
            _only(TreeBackup, learning_with(corrected=Sarsa.corrected)),
            _only(TreeBackup, learning_with(corrected=ExpectedSarsa.corrected)),
        ),
        *words.fit(
            "tree_backup_counts_action_twice",
            "a tree backup that counts the action taken twice. Its return replaces its value in the expectation.",
            learning_with(backed_up=_backed_up_twice),
        ),
    ]
