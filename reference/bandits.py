"""Bandit learners (Sutton and Barto, chapter 2).

A learner holds only its settings. What it has learnt is a `Knowledge`, whose rows are either independent runs
(`start`, `update`) or the successive steps of one recorded run (`replay`). `policy` serves both.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reference.arrays import Floats, Ints
from reference.policies import Policy, best_actions, epsilon_greedy, sample, sample_epsilon_greedy, softmax


@dataclass
class Knowledge:
    values: Floats  # (rows, arms): estimates, or a gradient learner's preferences
    counts: Ints  # (rows, arms): pulls of each arm
    steps: Ints  # (rows,): pulls of all arms
    earned: Floats  # (rows,): the sum of all rewards

    def rows(self, which: slice | Ints) -> "Knowledge":
        return Knowledge(self.values[which], self.counts[which], self.steps[which], self.earned[which])


@dataclass(frozen=True, kw_only=True)
class BanditLearner(ABC):
    """Keeps an estimate for each arm: the sample average, or with a `step_size` a recency-weighted one."""

    arms: int
    step_size: float = 0.0
    initial: float = 0.0

    @abstractmethod
    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        """The next action's probabilities in each row. Values within `tolerance` count as tied."""

    def act(self, knowledge: Knowledge, rng: np.random.Generator) -> Ints:
        """Draws each row's next action from `policy`."""
        return sample(self.policy(knowledge).probabilities, rng)

    def updated(self, estimate: Any, reward: Any, count: Any, step: Any) -> Any:
        """Q + α(R − Q), with α = 1/n when averaging. Takes numbers or arrays; `count` and `step` include this pull."""
        return estimate + (self.step_size or 1 / count) * (reward - estimate)

    def start(self, runs: int) -> Knowledge:
        # Stored arm by arm, which makes a maximum or a sum over the arms several times faster.
        values = np.full((runs, self.arms), float(self.initial), order="F")
        return Knowledge(values, np.zeros_like(values, np.int64), np.zeros(runs, np.int64), np.zeros(runs))

    def update(self, knowledge: Knowledge, actions: Ints, rewards: Floats) -> None:
        """Learns from one pull in each run of a `Knowledge` that came from `start`."""
        pulled = actions * len(actions) + np.arange(len(actions))
        knowledge.steps += 1
        knowledge.earned += rewards
        np.add.at(knowledge.counts.ravel("F"), pulled, 1)
        self._learn(knowledge, actions, rewards, pulled)

    def replay(self, actions: Ints, rewards: Floats) -> Knowledge:
        """What the learner knows before each step of one recorded run."""
        pulled = np.arange(self.arms)[:, None] == actions
        counts = (pulled.cumsum(axis=1) - pulled).T
        earned = np.append(0.0, rewards).cumsum()[:-1]
        return Knowledge(self._history(actions, rewards, counts), counts, np.arange(len(actions)), earned)

    def learnt(self, actions: Ints, rewards: Floats) -> Floats:
        """Each arm's value at the end of one recorded run, which is the value before one more step."""
        values: Floats = self.replay(np.append(actions, 0), np.append(rewards, 0.0)).values[-1]
        return values

    def _learn(self, knowledge: Knowledge, actions: Ints, rewards: Floats, pulled: Ints) -> None:
        """`pulled` indexes the flattened arrays, which is faster than a row and a column."""
        values, counts = knowledge.values.ravel("F"), knowledge.counts.ravel("F")
        values[pulled] = self.updated(values[pulled], rewards, counts[pulled], knowledge.steps)

    def _history(self, actions: Ints, rewards: Floats, counts: Ints) -> Floats:
        # Plain floats, because a numpy call for each step would cost more than the student's own code does.
        histories = [[float(self.initial)] for _ in range(self.arms)]
        updated = self.updated
        for step, (arm, reward) in enumerate(zip(actions.tolist(), rewards.tolist(), strict=True), start=1):
            history = histories[arm]
            history.append(updated(history[-1], reward, len(history), step))
        return np.array([np.array(history)[count] for history, count in zip(histories, counts.T, strict=True)]).T


@dataclass(frozen=True, kw_only=True)
class UniformlyRandom(BanditLearner):
    """Any arm, whatever it has learnt."""

    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        return epsilon_greedy(knowledge.values, 1.0)


@dataclass(frozen=True, kw_only=True)
class EpsilonGreedy(BanditLearner):
    """With probability ε any arm, otherwise the one with the highest estimate.

    At ε = 0 this is the greedy learner, and with a high `initial` the optimistic one.
    """

    epsilon: float = 0.0

    def rate(self, steps: Ints) -> float | Floats:
        """ε after that many steps."""
        return self.epsilon

    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        return epsilon_greedy(knowledge.values, self.rate(knowledge.steps[:, None]), tolerance)

    def act(self, knowledge: Knowledge, rng: np.random.Generator) -> Ints:
        return sample_epsilon_greedy(knowledge.values, self.rate(knowledge.steps), rng)


@dataclass(frozen=True, kw_only=True)
class DecayingEpsilonGreedy(EpsilonGreedy):
    """ε is multiplied by `decay` after every step, but never falls below `floor`."""

    decay: float
    floor: float = 0.0

    def rate(self, steps: Ints) -> Floats:
        return np.maximum(self.epsilon * float(self.decay) ** steps, self.floor)


@dataclass(frozen=True, kw_only=True)
class UnbiasedEpsilonGreedy(EpsilonGreedy):
    """Weights recent rewards as a constant step size does, but forgets the initial value at once (exercise 2.7)."""

    def updated(self, estimate: Any, reward: Any, count: Any, step: Any) -> Any:
        """The step size is α/ō, where ō += α(1 − ō) on each pull of the arm, so that ō = 1 − (1 − α)^n."""
        return estimate + self.step_size / (1 - (1 - self.step_size) ** count) * (reward - estimate)


@dataclass(frozen=True, kw_only=True)
class Softmax(BanditLearner):
    """Each arm with a probability in proportion to exp(Q/τ)."""

    temperature: float = 1.0

    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        return Policy(softmax(knowledge.values, self.temperature), best_actions(knowledge.values, tolerance))


@dataclass(frozen=True, kw_only=True)
class UpperConfidenceBound(BanditLearner):
    """The arm with the highest Q + c·sqrt(ln t / N), and untried arms first."""

    c: float
    first_step: int = 1  # t on the first step: the book counts from 1, and Auer et al. count the finished steps

    def bonus(self, t: Ints, counts: Ints) -> Floats:
        return self.c * np.sqrt(np.log(t) / counts)

    def bounds(self, knowledge: Knowledge) -> Floats:
        t = np.maximum(knowledge.steps + self.first_step, 1)[:, None]
        bounds = knowledge.values + self.bonus(t, np.maximum(knowledge.counts, 1))
        return np.where(knowledge.counts > 0, bounds, np.inf)

    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        return epsilon_greedy(self.bounds(knowledge), 0.0, tolerance)


# The book's printings differ on whether the mean reward includes the current one. Where it does not, there is no
# mean on the first step: the book then takes the first reward, and much code takes 0.
Baseline = Literal["none", "all_rewards", "earlier_rewards", "earlier_rewards_from_zero"]


@dataclass(frozen=True, kw_only=True)
class Gradient(Softmax):
    """A softmax over preferences. Every arm's moves on every step: H(a) += α (R − baseline) (1[a = A] − π(a))."""

    step_size: float = 0.1
    baseline: Baseline = "all_rewards"

    def advantage(self, rewards: Floats, earned: Floats, steps: Ints) -> Floats:
        """R − baseline. `earned` and `steps` include this pull."""
        if self.baseline == "none":
            return rewards
        if self.baseline == "all_rewards":
            return rewards - earned / steps
        first = rewards if self.baseline == "earlier_rewards" else 0.0
        return rewards - np.where(steps > 1, (earned - rewards) / np.maximum(steps - 1, 1), first)

    def slope(self, chosen: Any, probability: Any) -> Any:
        """The derivative of ln π(A) by an arm's preference. Takes numbers or arrays."""
        return chosen - probability

    def _learn(self, knowledge: Knowledge, actions: Ints, rewards: Floats, pulled: Ints) -> None:
        chosen = (np.arange(self.arms)[:, None] == actions).T
        sizes = self.step_size * self.advantage(rewards, knowledge.earned, knowledge.steps)
        knowledge.values += sizes[:, None] * self.slope(chosen, softmax(knowledge.values, self.temperature))

    def _history(self, actions: Ints, rewards: Floats, counts: Ints) -> Floats:
        # Plain floats again, and so a softmax of its own: with numpy a step takes five times as long.
        sizes = self.step_size * self.advantage(rewards, rewards.cumsum(), np.arange(1, len(rewards) + 1))
        preferences = [float(self.initial)] * self.arms
        history: list[float] = []
        slope, temperature, arms = self.slope, self.temperature, range(self.arms)
        for action, size in zip(actions.tolist(), sizes.tolist(), strict=True):
            history += preferences
            top = max(preferences)
            weights = [math.exp((preference - top) / temperature) for preference in preferences]
            total = sum(weights)
            preferences = [preferences[arm] + size * slope(arm == action, weights[arm] / total) for arm in arms]
        return np.array(history).reshape(-1, self.arms)
