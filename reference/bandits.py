"""Bandit learners (Sutton and Barto, chapter 2).

A learner holds only its settings. What it has learnt is a `Knowledge`, whose rows are either independent runs
(`start`, `update`) or the successive steps of one recorded run (`replay`). `policy` serves both.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from reference.arrays import Floats, Ints
from reference.policies import Policy, epsilon_greedy


@dataclass
class Knowledge:
    values: Floats  # (rows, arms)
    counts: Ints  # (rows, arms): pulls of each arm
    steps: Ints  # (rows,): pulls of all arms


@dataclass(frozen=True, kw_only=True)
class BanditLearner(ABC):
    """Keeps an estimate for each arm: the sample average, or with a `step_size` a recency-weighted one."""

    arms: int
    step_size: float = 0.0
    initial: float = 0.0

    @abstractmethod
    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        """The next action's probabilities in each row. Values within `tolerance` count as tied."""

    def updated(self, estimate: Any, reward: Any, count: Any, step: Any) -> Any:
        """Q + α(R − Q), with α = 1/n when averaging. Takes numbers or arrays; `count` and `step` include this pull."""
        return estimate + (self.step_size or 1 / count) * (reward - estimate)

    def start(self, runs: int) -> Knowledge:
        shape = (runs, self.arms)
        return Knowledge(np.full(shape, float(self.initial)), np.zeros(shape, np.int64), np.zeros(runs, np.int64))

    def update(self, knowledge: Knowledge, actions: Ints, rewards: Floats) -> None:
        """Learns from one pull in each run."""
        pulled = np.arange(len(actions)), actions
        knowledge.steps += 1
        knowledge.counts[pulled] += 1
        knowledge.values[pulled] = self.updated(
            knowledge.values[pulled], rewards, knowledge.counts[pulled], knowledge.steps
        )

    def replay(self, actions: Ints, rewards: Floats) -> Knowledge:
        """What the learner knows before each step of one recorded run."""
        # Plain floats, because a numpy call for each step would cost more than the student's own code does.
        histories = [[float(self.initial)] for _ in range(self.arms)]
        updated = self.updated
        for step, (arm, reward) in enumerate(zip(actions.tolist(), rewards.tolist(), strict=True), start=1):
            history = histories[arm]
            history.append(updated(history[-1], reward, len(history), step))
        pulled = np.arange(self.arms)[:, None] == actions
        counts = pulled.cumsum(axis=1) - pulled
        values = np.array([np.array(history)[count] for history, count in zip(histories, counts, strict=True)])
        return Knowledge(values.T, counts.T, np.arange(len(actions)))


@dataclass(frozen=True, kw_only=True)
class EpsilonGreedy(BanditLearner):
    """With probability ε any arm, otherwise the one with the highest estimate."""

    epsilon: float = 0.0

    def policy(self, knowledge: Knowledge, tolerance: float = 0.0) -> Policy:
        return epsilon_greedy(knowledge.values, self.epsilon, tolerance)
