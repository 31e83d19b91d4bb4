"""Bandit learners (Sutton and Barto, chapter 2).

Each keeps a row of values for each state. A plain bandit has one state, and a contextual one (section 2.9) several,
which are learnt separately. The testbed takes each of its independent runs for a state.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from reference.arrays import Floats, Ints
from reference.averages import Averager
from reference.behaviour import Behaviour, EpsilonGreedy, Softmax
from reference.policies import softmax
from reference.trace import Step, Trace


class BanditLearner(Averager):
    """Estimates each arm's reward: by the sample average, or with a `step_size` by a recency-weighted one."""

    online = True

    def __init__(
        self, arms: int, behaviour: Behaviour, step_size: float = 0.0, initial: float = 0.0, states: int = 1
    ) -> None:
        super().__init__((states, arms), step_size, initial)
        self.behaviour = behaviour

    def update(self, step: Step) -> None:
        self.learn((step.state, step.action), step.reward)

    def replay_values(self, trace: Trace) -> Floats | None:
        """Learns from a whole trace, and gives the values before each step, five times as fast as step by step."""
        if type(self) not in (BanditLearner, UnbiasedStep) or len(self.values) > 1:
            return None
        estimates, counts, rate = self.values[0].tolist(), self.counts[0].tolist(), self.rate
        written = estimates.copy()
        for arm, reward in zip(trace.actions.tolist(), trace.rewards.tolist(), strict=True):
            counts[arm] += 1
            estimates[arm] += rate(counts[arm], arm) * (reward - estimates[arm])
            written.append(estimates[arm])
        self.values[0], self.counts[0] = estimates, counts
        # For each arm and step, where in `written` the arm's latest estimate stands.
        arms, steps = len(estimates), np.arange(len(trace))
        latest = np.repeat(np.arange(arms)[:, None], len(trace) + 1, axis=1)
        latest[trace.actions, steps + 1] = arms + steps
        before: Floats = np.array(written)[np.maximum.accumulate(latest[:, :-1], axis=1)].T
        return before

    def all_action_values(self) -> Floats:
        """What the behaviour ranks the arms by, in every state."""
        return self.values

    def update_all(self, actions: Ints, rewards: Floats) -> None:
        """Learns from one pull in every state at once."""
        # Flat indices are faster than a row and a column.
        pulled = actions * len(actions) + np.arange(len(actions))
        values, counts = self.values.ravel("F"), self.counts.ravel("F")
        counts[pulled] = raised = counts[pulled] + 1
        estimates = values[pulled]
        values[pulled] = estimates + self.rate(raised, pulled) * (rewards - estimates)


class UnbiasedStep(BanditLearner):
    """Weights recent rewards as a constant step size does, but forgets the initial value at once (exercise 2.7)."""

    def rate(self, count: Any, entry: Any) -> Any:
        """α/ō, where ō += α(1 − ō) on each pull of the arm, so that ō = 1 − (1 − α)^n."""
        return self.step_size / (1 - (1 - self.step_size) ** count)


class UpperConfidenceBound(BanditLearner):
    """Takes the arm with the highest Q + c·sqrt(ln t / N), and untried arms first."""

    value_name = "upper bound"

    def __init__(self, arms: int, c: float, states: int = 1) -> None:
        super().__init__(arms, EpsilonGreedy(0.0), states=states)
        self.c = c
        self.first_step = 1  # t on the first step: the book counts from 1, and Auer et al. count the finished steps

    def bonus(self, t: int, counts: Ints) -> Floats:
        return self.c * np.sqrt(math.log(t) / counts)

    def bounds(self, values: Floats, counts: Ints, finished_steps: int) -> Floats:
        t = max(finished_steps + self.first_step, 1)
        if counts.all():
            return values + self.bonus(t, counts)
        return np.where(counts > 0, values + self.bonus(t, np.maximum(counts, 1)), np.inf)

    def action_values(self, states: Sequence[int]) -> list[Floats]:
        return [self.bounds(self.values[s], self.counts[s], sum(self.counts[s].tolist())) for s in states]

    def all_action_values(self) -> Floats:
        return self.bounds(self.values, self.counts, int(self.counts[0].sum()))


# The book's printings differ on whether the mean reward includes the current one. Where it does not, there is no
# mean on the first step: the book then takes the first reward, and much code takes 0.
Baseline = Literal["none", "all_rewards", "earlier_rewards", "earlier_rewards_from_zero"]


class Gradient(BanditLearner):
    """A softmax over preferences. Every arm's moves on every step: H(a) += α (R − baseline) (1[a = A] − π(a))."""

    value_name = "preference"

    def __init__(self, arms: int, step_size: float, baseline: Baseline = "all_rewards", states: int = 1) -> None:
        super().__init__(arms, Softmax(), step_size, states=states)
        self.baseline = baseline
        self._earned = [0.0] * states
        self._steps = [0] * states

    def advantage(self, reward: Any, earned: Any, steps: int) -> Any:
        """R − baseline, for numbers or arrays. `earned` and `steps` include this pull."""
        if self.baseline == "all_rewards":
            return reward - earned / steps
        if self.baseline == "none" or (steps == 1 and self.baseline == "earlier_rewards_from_zero"):
            return reward
        return reward - (earned - reward) / (steps - 1) if steps > 1 else 0 * reward

    def moved(self, preferences: list[float], chances: list[float], action: int, size: float) -> list[float]:
        """The preferences after a step of `size` along the gradient of ln π(action)."""
        moved = [preference - size * chance for preference, chance in zip(preferences, chances, strict=False)]
        moved[action] += size
        return moved

    def update(self, step: Step) -> None:
        # Plain floats, and so a softmax of its own: with numpy a step takes three times as long.
        state, action, reward = step[:3]
        self._earned[state] += reward
        self._steps[state] += 1
        preferences = self.values[state].tolist()
        top = max(preferences)
        weights = [math.exp(preference - top) for preference in preferences]
        total = sum(weights)
        size = self.step_size * self.advantage(reward, self._earned[state], self._steps[state])
        self.values[state] = self.moved(preferences, [weight / total for weight in weights], action, size)

    def update_all(self, actions: Ints, rewards: Floats) -> None:
        self._earned = self._earned + rewards  # type: ignore[assignment]
        self._steps[0] += 1  # every state has had as many
        sizes = self.step_size * self.advantage(rewards, self._earned, self._steps[0])
        self.values -= sizes[:, None] * softmax(self.values)
        self.values[np.arange(len(actions)), actions] += sizes
