"""Temporal-difference control: Sarsa, Expected Sarsa, Q-learning and tree backup (Sutton and Barto, chapters 6 and 7).

Each looks `n` steps ahead, and one step by default. They differ only in their target and their importance ratios:

    Q(S, A) += α ρ (G − Q(S, A))
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from math import prod
from operator import mul
from typing import NamedTuple

import numpy as np

from reference.behaviour import EpsilonGreedy
from reference.trace import Step

TIE = 1e-6  # values this close to the best count as tied with it


def first_best(row: list[float], tolerance: float) -> int:
    """The lowest action whose value is within `tolerance` of the best."""
    enough = max(row) - tolerance
    for action, value in enumerate(row):
        if value >= enough:
            return action
    return 0  # the values have diverged to NaN


def epsilon_greedy_chances(greedy: int, actions: int, epsilon: float) -> list[float]:
    """ε/K for every action, and the other 1 − ε for the greedy one."""
    chances = [epsilon / actions] * actions
    chances[greedy] += 1 - epsilon
    return chances


def importance_ratio(target_chance: float, behaviour_chance: float) -> float:
    """π/b. Only a faulty trace has an action with b = 0, and the audit of its choices reports that."""
    return target_chance / behaviour_chance if behaviour_chance else 0.0


class Waiting(NamedTuple):
    """A step whose update needs later steps."""

    step: Step
    chance: float  # that the behaviour policy gave to `step.next_action`, when it chose it


@dataclass
class TemporalDifference(ABC):
    """Acts ε-greedily, and updates each pair as soon as n steps, or the rest of the episode, have followed it."""

    states: int
    actions: int
    _: KW_ONLY
    step_size: float
    gamma: float = 1.0
    epsilon: float = 0.1
    n: int = 1
    off_policy: bool = False  # the target policy is greedy, rather than the ε-greedy one that acts
    cut_is_end: bool = False  # nothing is bootstrapped after `truncated`, as after `terminated`
    policy_once_a_step: bool = False  # an episode's last updates all use the target policy from before the first
    tie: float = TIE  # the greedy action is the first within this much of the best

    online = True
    chooses_early = True

    def __post_init__(self) -> None:
        self.values = np.zeros((self.states, self.actions))
        self.waiting: list[Waiting] = []
        self.policy_values = self.values  # what the policies are greedy on

    @property
    def allows_either_order(self) -> bool:
        """Whether it learns the same if the next action is chosen after the step's update."""
        return True

    @property
    def behaviour(self) -> EpsilonGreedy:
        return EpsilonGreedy(self.epsilon)

    def update(self, step: Step) -> None:
        self.waiting.append(Waiting(step, self.behaviour_chance(step) if self.off_policy else 1.0))
        if step.terminated or step.truncated:
            self.finish_episode()
        elif len(self.waiting) >= self.n:
            self.update_oldest()

    def finish_episode(self) -> None:
        if self.policy_once_a_step:
            self.policy_values = self.values.copy()
        while self.waiting:
            self.update_oldest()
        self.policy_values = self.values

    def update_oldest(self) -> None:
        steps = [waiting.step for waiting in self.waiting]
        self.move(steps[0].state, steps[0].action, self.target(steps), self.weight())
        del self.waiting[0]

    def move(self, state: int, action: int, target: float, weight: float) -> None:
        value = self.values.item(state, action)
        self.values[state, action] = value + self.step_size * weight * (target - value)

    def target(self, steps: Sequence[Step]) -> float:
        """G = R₁ + γ R₂ + … + γⁿ × the value of what follows the last step."""
        target = 0.0 if self.is_end(steps[-1]) else self.bootstrap(steps[-1])
        for step in reversed(steps):
            target = step.reward + self.gamma * target
        return target

    def is_end(self, step: Step) -> bool:
        return step.terminated or (step.truncated and self.cut_is_end)

    def bootstrap(self, step: Step) -> float:
        """The value of what follows a step. Unless a method says otherwise, it is the next state's expected one."""
        return self.expected_value(step.next_state)

    def expected_value(self, state: int) -> float:
        """Σ π(a | s) Q(s, a)."""
        row: list[float] = self.values[state].tolist()
        return float(sum(map(mul, self.target_policy(state), row)))

    def weight(self) -> float:
        """ρ, the product of the importance ratios."""
        return prod(map(self.ratio, self.corrected())) if self.off_policy else 1.0

    @abstractmethod
    def corrected(self) -> list[Waiting]:
        """The waiting steps whose next action has a ratio in ρ."""

    def ratio(self, waiting: Waiting) -> float:
        """π is today's, and b is what it was when the action was chosen."""
        step = waiting.step
        if step.next_action is None:
            return 1.0
        return importance_ratio(self.target_policy(step.next_state)[step.next_action], waiting.chance)

    def greedy_action(self, state: int) -> int:
        return first_best(self.policy_values[state].tolist(), self.tie)

    def target_policy(self, state: int) -> list[float]:
        epsilon = 0.0 if self.off_policy else self.epsilon
        return epsilon_greedy_chances(self.greedy_action(state), self.actions, epsilon)

    def behaviour_chance(self, step: Step) -> float:
        if step.next_action is None:
            return 1.0
        return epsilon_greedy_chances(self.greedy_action(step.next_state), self.actions, self.epsilon)[step.next_action]


class Sarsa(TemporalDifference):
    """Bootstraps from the next action that it takes. Off-policy, all n actions after the updated one have a ratio."""

    @property
    def allows_either_order(self) -> bool:
        return False

    def bootstrap(self, step: Step) -> float:
        # After a cut the next action is never played, so a trace may lack it. The likeliest one stands in.
        action = self.greedy_action(step.next_state) if step.next_action is None else step.next_action
        return self.values.item(step.next_state, action)

    def corrected(self) -> list[Waiting]:
        return self.waiting


class ExpectedSarsa(TemporalDifference):
    """Bootstraps from the target policy's mean value. The last action plays no part in that, so it has no ratio."""

    @property
    def allows_either_order(self) -> bool:
        """A ratio divides by the chance that an action had when it was chosen."""
        return self.n == 1 or not self.off_policy

    def corrected(self) -> list[Waiting]:
        return self.waiting[:-1]


@dataclass(kw_only=True)
class QLearning(ExpectedSarsa):
    """Expected Sarsa with a greedy target policy: G = R + γ max Q(S′, a)."""

    off_policy: bool = True

    def bootstrap(self, step: Step) -> float:
        row: list[float] = self.values[step.next_state].tolist()
        return max(row)


class TreeBackup(TemporalDifference):
    """Takes the expectation at every step, so it needs no ratios."""

    def target(self, steps: Sequence[Step]) -> float:
        """G = R + γ Σ π(a | S′) Q(S′, a), where the return that followed stands in for Q of the action taken."""
        target = super().target(steps[-1:])
        for step in reversed(steps[:-1]):
            target = step.reward + self.gamma * self.backed_up(step, target)
        return target

    def backed_up(self, step: Step, following: float) -> float:
        row: list[float] = self.values[step.next_state].tolist()
        assert step.next_action is not None  # only the last step lacks one
        row[step.next_action] = following
        return float(sum(map(mul, self.target_policy(step.next_state), row)))

    def corrected(self) -> list[Waiting]:
        return []
