"""State values from truncated λ-returns (Sutton and Barto, chapter 12), off-policy with V-trace's clipped ratios.

V(S₀) += α Σₖ (γλ)ᵏ ρ₀ … ρₖ δₖ    over at most n steps, where δₖ = Rₖ₊₁ + γ V(Sₖ₊₁) − V(Sₖ)
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from reference.arrays import Floats
from reference.behaviour import EpsilonGreedy
from reference.temporal_difference import TIE, epsilon_greedy_chances, first_best, importance_ratio
from reference.trace import Step

# Gymnasium's `P`: for each state and action, a list of (probability, next state, reward, terminated).
Model = Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]]


@dataclass
class TruncatedLambdaReturn:
    """Acts ε-greedily on a look-ahead of one step in `model`, which must be deterministic."""

    model: Model
    _: KW_ONLY
    step_size: float
    gamma: float = 1.0
    epsilon: float = 0.1
    n: int = 1
    trace_lambda: float = 1.0
    target_epsilon: float | None = None  # of the target policy; None is on-policy, with no ratios
    clip: float | None = None  # the most that one ratio can be
    cut_is_end: bool = False  # nothing is bootstrapped after `truncated`, as after `terminated`
    policy_once_a_step: bool = False  # an episode's last updates all use the target policy from before the first
    tie: float = TIE  # the greedy action is the first within this much of the best

    online = True
    chooses_early = False

    def __post_init__(self) -> None:
        self.values = np.zeros(len(self.model))
        self.actions = len(self.model[0])
        self.waiting: list[tuple[Step, float]] = []  # with the chance that the step's action had when it was chosen
        self.policy_values = self.values  # what the policies are greedy on

    @property
    def behaviour(self) -> EpsilonGreedy:
        return EpsilonGreedy(self.epsilon)

    def action_values(self, states: Sequence[int]) -> Floats:
        return np.array([self.look_ahead(state) for state in states])

    def look_ahead(self, state: int) -> list[float]:
        """R + γ V(S′) for each action."""
        value_of = self.policy_values.item
        return [
            reward + (0.0 if terminated else self.gamma * value_of(next_state))
            for [(_, next_state, reward, terminated)] in self.model[state].values()
        ]

    def greedy_action(self, state: int) -> int:
        return first_best(self.look_ahead(state), self.tie)

    def chance(self, step: Step, epsilon: float) -> float:
        """That an ε-greedy policy now gives to the step's action."""
        return epsilon_greedy_chances(self.greedy_action(step.state), self.actions, epsilon)[step.action]

    def update(self, step: Step) -> None:
        self.waiting.append((step, 1.0 if self.target_epsilon is None else self.chance(step, self.epsilon)))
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
        oldest, _ = self.waiting[0]
        errors = [self.error(step) for step, _ in self.waiting]
        ratios = [self.ratio(step, chance) for step, chance in self.waiting]
        self.values[oldest.state] += self.step_size * self.weighted_sum(errors, ratios)
        del self.waiting[0]

    def weighted_sum(self, errors: list[float], ratios: list[float]) -> float:
        """Σₖ (γλ)ᵏ ρ₀ … ρₖ δₖ."""
        total, weight = 0.0, 1.0
        for error, ratio in zip(errors, ratios, strict=True):
            weight *= ratio
            total += weight * error
            weight *= self.decay()
        return total

    def decay(self) -> float:
        return self.gamma * self.trace_lambda

    def error(self, step: Step) -> float:
        """δ, from the current values."""
        following = 0.0 if self.is_end(step) else self.values.item(step.next_state)
        return step.reward + self.gamma * following - self.values.item(step.state)

    def is_end(self, step: Step) -> bool:
        return step.terminated or (step.truncated and self.cut_is_end)

    def ratio(self, step: Step, behaviour_chance: float) -> float:
        if self.target_epsilon is None:
            return 1.0
        return self.clipped(importance_ratio(self.chance(step, self.target_epsilon), behaviour_chance))

    def clipped(self, ratio: float) -> float:
        return ratio if self.clip is None else min(ratio, self.clip)
