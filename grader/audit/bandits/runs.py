"""Plays a student's `main` on a bandit, and rebuilds the run from the logged actions."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from grader.checks.choices import TIE_TOLERANCE, Choices, DrawnChoices
from grader.checks.test import Test
from grader.environments.bandit import Bandit, play
from grader.errors import Wrong
from grader.sandbox import crashes
from grader.sandbox.student import called_with
from reference.arrays import Bools, Floats, Ints
from reference.bandits import BanditLearner, Gradient, Knowledge, Softmax, UniformlyRandom, UpperConfidenceBound
from reference.contextual import replay_by_state

_Log = tuple[Any, list[int], list[int], list[float], list[int]]


@dataclass(frozen=True)
class BanditRun:
    """One call of `main`."""

    learner: BanditLearner  # the correct one for these flags
    flags: dict[str, Any]
    bandit: Bandit
    resets: int  # before the first step
    actions: Ints
    rewards: Floats
    asked: Bools  # the steps before which `env.greedy` was asked exactly once, with the test's ε
    told_greedy: Bools  # those of them on which it said yes
    returned: Any
    previous: "BanditRun | None"  # the call before it in the same process, for state that leaks
    warm_up: int  # the first steps, which go unjudged

    @property
    def states(self) -> Ints:
        return self.bandit.visits()[: len(self.actions)]

    @cached_property
    def knowledge(self) -> Knowledge:
        """What the correct learner knows before each step."""
        return self.replay(self.learner)

    @cached_property
    def correct(self) -> Choices:
        return self.choices(self.learner, self.knowledge)

    def with_settings(self, settings: Mapping[str, Any]) -> "BanditRun":
        """The same experience, for a learner with these settings changed."""
        return replace(self, learner=replace(self.learner, **settings)) if settings else self

    def until(self, step: int) -> "BanditRun":
        logs = {name: getattr(self, name)[:step] for name in ("actions", "rewards", "asked", "told_greedy")}
        return replace(self, **logs)

    def replay(self, learner: BanditLearner) -> Knowledge:
        """What `learner` would know before each step, with this experience."""
        if self.bandit.states == 1:
            return learner.replay(self.actions, self.rewards)
        return replay_by_state(learner, self.states, self.actions, self.rewards)

    def choices(self, learner: BanditLearner, knowledge: Knowledge | None = None) -> Choices:
        """The actions against what `learner` would do with this experience."""
        knowledge = knowledge or self.replay(learner)
        policy = learner.policy(knowledge, TIE_TOLERANCE)
        if isinstance(learner, UpperConfidenceBound):
            return Choices(self.actions, policy, learner.bounds(knowledge), "arm", measure="upper bound")
        kind = DrawnChoices if isinstance(learner, Softmax | UniformlyRandom) else Choices
        measure = "preference" if isinstance(learner, Gradient) else "estimate"
        return kind(self.actions, policy, knowledge.values, "arm", measure=measure)


# What a learner, right or mistaken, would have done in a run.
BanditModel = Callable[[BanditRun], Choices]


def play_bandit(
    test: Test,
    learner: BanditLearner,
    bandit: Bandit,
    flags: dict[str, Any],
    previous: BanditRun | None = None,
    warm_up: int = 0,
) -> BanditRun:
    """Calls `main(env, args)` with `flags`, to which it adds the bandit's size and a seed."""
    flags = {**flags, "bandits": bandit.arms, "episode_length": bandit.steps, "episodes": 7, "seed": test.seed()}
    with called_with(flags):
        returned, pulled, asked_so_far, epsilons, resets = test.student.run(play, flags, bandit, returns=_Log)
        if not _plausible(pulled, asked_so_far, len(epsilons), bandit):
            raise crashes.tampered(ValueError("the log of steps is not one that the environment could have kept"))
        if len(pulled) <= bandit.steps // 2:
            raise Wrong(f"`main` called env.step {len(pulled)} times. It should play {bandit.steps} steps on `env`.")
        if middle := [step for step in resets if 0 < step < len(pulled)]:
            raise Wrong(
                f"`main` called env.reset() after step {middle[0]}, which replaces the arms that it has learnt."
            )
    actions, questions = np.array(pulled, np.int64), np.array(asked_so_far, np.int64)
    asked = np.diff(questions, prepend=0) == 1
    told_greedy = np.zeros_like(asked)
    if asked.any():
        epsilon = flags.get("epsilon", np.nan)
        asked &= np.array(epsilons)[questions - 1] == epsilon
        coins = np.fromiter(itertools.islice(bandit.coins(), len(epsilons)), np.float64)
        told_greedy = asked & (coins[questions - 1] >= epsilon)
    rewards = bandit.rewards(actions, resets.count(0))
    return BanditRun(
        learner, flags, bandit, resets.count(0), actions, rewards, asked, told_greedy, returned, previous, warm_up
    )


def _plausible(pulled: list[int], asked_so_far: list[int], questions: int, bandit: Bandit) -> bool:
    if len(pulled) != len(asked_so_far) or len(pulled) > bandit.step_limit:
        return False
    in_range = not pulled or (min(pulled) >= 0 and max(pulled) < bandit.arms)
    return in_range and sorted(counts := [0, *asked_so_far, questions]) == counts
