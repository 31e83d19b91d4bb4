"""Known mistakes of random, decaying-ε, softmax, UCB and gradient learners, each a small change to the reference."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.audit.bandits.mistakes import BEST_ARM_MISTAKES, ESTIMATE_MISTAKES, choices_fit, named, set_to
from grader.audit.bandits.runs import BanditModel, BanditRun
from grader.checks.choices import Choices
from reference.arrays import Floats, Ints
from reference.bandits import DecayingEpsilonGreedy, Gradient, Knowledge, UpperConfidenceBound
from reference.policies import Policy, best_actions


@dataclass(frozen=True, kw_only=True)
class _OtherSchedule(DecayingEpsilonGreedy):
    rule: Callable[[float, float, float, Ints], Any]  # of ε, decay, floor and the finished steps

    def rate(self, steps: Ints) -> Floats:
        return np.asarray(self.rule(self.epsilon, self.decay, self.floor, steps))


@dataclass(frozen=True, kw_only=True)
class _OtherBonus(UpperConfidenceBound):
    rule: Callable[[float, Ints, Ints], Any]  # of c, t and N

    def bonus(self, t: Ints, counts: Ints) -> Floats:
        return np.asarray(self.rule(self.c, t, counts))


@dataclass(frozen=True, kw_only=True)
class _CountsPlusOne(UpperConfidenceBound):
    def bounds(self, knowledge: Knowledge) -> Floats:
        t = np.maximum(knowledge.steps + self.first_step, 1)[:, None]
        return knowledge.values + self.bonus(t, knowledge.counts + 1)


@dataclass(frozen=True, kw_only=True)
class _OtherSlope(Gradient):
    rule: Callable[[bool, float], float]  # of whether the arm was chosen, and its probability

    def slope(self, chosen: Any, probability: Any) -> Any:
        return self.rule(chosen, probability)


def _variant(kind: Callable[..., Any], **more: Any) -> BanditModel:
    """A learner of that kind, with the correct one's settings."""
    return lambda run: run.choices(kind(**vars(run.learner), **more))


def _changed(setting: str, change: Callable[[Any], Any]) -> BanditModel:
    return lambda run: set_to(**{setting: change(getattr(run.learner, setting))})(run)


def _schedule(rule: Callable[[float, float, float, Ints], Any]) -> BanditModel:
    return _variant(_OtherSchedule, rule=rule)


def _bonus(rule: Callable[[float, Ints, Ints], Any]) -> BanditModel:
    return _variant(_OtherBonus, rule=rule)


def _slope(rule: Callable[[bool, float], float]) -> BanditModel:
    return _variant(_OtherSlope, rule=rule)


def _drawing(weights: Callable[[Floats], Any]) -> BanditModel:
    """Draws in proportion to `weights` of the correct probabilities."""

    def model(run: BanditRun) -> Choices:
        right = run.correct
        drawn = weights(right.policy.probabilities)
        return replace(right, policy=Policy(drawn / drawn.sum(axis=1, keepdims=True), right.policy.greedy))

    return model


def _decays_when_exploring(run: BanditRun) -> Choices:
    # Exploring steps that hit the best arm cannot be seen, so they are counted by their share.
    explored, arms = run.correct.explored, run.bandit.arms
    seen = explored.cumsum() - explored
    return run.choices(run.learner, replace(run.knowledge, steps=seen * arms // (arms - 1)))


def _clock_stands_at_the_end(run: BanditRun) -> Choices:
    return _bonus(lambda c, t, n: c * np.sqrt(np.log(run.bandit.steps) / n))(run)


def _clock_runs_across_calls(run: BanditRun) -> Choices:
    before, earlier = 0, run.previous
    while earlier:
        before, earlier = before + len(earlier.actions), earlier.previous
    return _changed("first_step", lambda first: first + before)(run)


_BOUND = "The bound is Q + c * sqrt(ln t / N), where t counts this call's steps and N the arm's pulls."
_SCHEDULE = "After each step, epsilon becomes max(epsilon * decay, epsilon_min)."
_SOFTMAX = "Draw each arm with a probability in proportion to exp(Q / temperature)."
_GRADIENT = "The pulled arm moves by alpha * (R - baseline) * (1 - pi), each other by -alpha * (R - baseline) * pi."

_AVERAGING = named(
    ESTIMATE_MISTAKES,
    "counts_start_at_one",
    "count_raised_late",
    "one_count_for_all_arms",
    "keeps_last_reward",
    "sums_rewards",
)
_SEARCH = named(BEST_ARM_MISTAKES, "best_search_from_constant")
_OTHER_DRAW = [
    *choices_fit(
        "takes_the_likeliest_arm",
        "always taking the arm with the highest probability. Draw the arm at random, with those probabilities.",
        _drawing(lambda chances: best_actions(chances, 1e-9)),
    ),
    *choices_fit(
        "draws_uniformly",
        "a draw that gives all arms the same chance. Check that the probabilities change, and that the draw uses them.",
        _drawing(np.ones_like),
    ),
]

RANDOM_MISTAKES = [
    *choices_fit(
        "never_pulls_last_arm",
        "a draw that leaves out the last arm; np.random.randint(n) already stops below n.",
        _drawing(lambda chances: chances * (np.arange(chances.shape[1]) < chances.shape[1] - 1)),
    ),
    *choices_fit(
        "never_pulls_first_arm",
        "a draw that leaves out arm 0.",
        _drawing(lambda chances: chances * (np.arange(chances.shape[1]) > 0)),
    ),
]

DECAY_MISTAKES = [
    *_AVERAGING,
    *_SEARCH,
    *choices_fit("epsilon_never_decays", f"a constant epsilon. {_SCHEDULE}", set_to(decay=1.0)),
    *choices_fit("ignores_epsilon_min", f"an epsilon that falls below epsilon_min. {_SCHEDULE}", set_to(floor=0.0)),
    *choices_fit("decays_when_exploring", f"a decay on exploring steps only. {_SCHEDULE}", _decays_when_exploring),
    *choices_fit(
        "epsilon_min_is_a_cap",
        f"min where max belongs. {_SCHEDULE}",
        _schedule(lambda e, d, low, t: np.where(t == 0, e, min(e * d, low) * d ** np.maximum(t - 1, 0))),
        _schedule(lambda e, d, low, t: np.minimum(e * d**t, low)),
    ),
    *choices_fit(
        "epsilon_falls_too_fast",
        f"an epsilon that is at epsilon_min almost at once. {_SCHEDULE}",
        _schedule(lambda e, d, low, t: np.maximum(e * d ** (t * (t - 1) / 2), low)),
        _schedule(lambda e, d, low, t: np.maximum(e - d * t, low)),
        _schedule(lambda e, d, low, t: np.maximum(e * (1 - d) ** t, low)),
    ),
]

SOFTMAX_MISTAKES = [
    *_AVERAGING,
    *_OTHER_DRAW,
    *choices_fit(
        "ignores_temperature",
        f"a temperature that does not come from args.temperature. {_SOFTMAX}",
        *(set_to(temperature=value) for value in (0.1, 0.2, 0.5, 1.0)),
    ),
    *choices_fit(
        "multiplies_by_temperature", f"exp(Q * temperature). {_SOFTMAX}", _changed("temperature", lambda tau: 1 / tau)
    ),
]

UCB_MISTAKES = [
    *_AVERAGING,
    *_SEARCH,
    *choices_fit(
        "ucb_wrong_clock",
        f"a t that is not the number of the step. {_BOUND}",
        _bonus(lambda c, t, n: c * np.sqrt(np.log(n) / n)),
        _bonus(lambda c, t, n: c * np.sqrt(np.log(n + 1) / n)),
        _clock_stands_at_the_end,
        _clock_runs_across_calls,
    ),
    *choices_fit(
        "ucb_wrong_logarithm",
        f"a logarithm that is missing, or not the natural one. {_BOUND}",
        _bonus(lambda c, t, n: c * np.sqrt(np.log10(t) / n)),
        _bonus(lambda c, t, n: c * np.sqrt(np.log2(t) / n)),
        _bonus(lambda c, t, n: c * np.sqrt(t / n)),
    ),
    *choices_fit(
        "ucb_wrong_root",
        f"a square root that is missing, or covers the wrong terms. {_BOUND}",
        _bonus(lambda c, t, n: c * np.log(t) / n),
        _bonus(lambda c, t, n: c * np.sqrt(np.log(t)) / n),
        _bonus(lambda c, t, n: np.sqrt(c * np.log(t) / n)),
        _bonus(lambda c, t, n: c * np.sqrt(2 * np.log(t) / n)),
    ),
    *choices_fit("ignores_c", f"a c that does not come from args.c. {_BOUND}", *(set_to(c=c) for c in (1, 2**0.5, 2))),
    *choices_fit("ucb_counts_plus_one", f"N + 1 for N. Pull untried arms first. {_BOUND}", _variant(_CountsPlusOne)),
]

GRADIENT_MISTAKES = [
    *_OTHER_DRAW,
    *choices_fit(
        "updates_chosen_arm_only",
        f"an update of the pulled arm alone. {_GRADIENT}",
        _slope(lambda chosen, chance: chosen * (1 - chance)),
    ),
    *choices_fit(
        "other_arms_move_the_wrong_way",
        f"a plus sign for the other arms. {_GRADIENT}",
        _slope(lambda chosen, chance: 1 - chance if chosen else chance),
    ),
    *choices_fit(
        "descends_the_gradient", f"an update of the wrong sign. {_GRADIENT}", _changed("step_size", lambda a: -a)
    ),
    *choices_fit("alpha_hard_coded", "a step size that does not come from args.alpha.", set_to(step_size=0.1)),
    *choices_fit(
        "wrong_baseline",
        "the right update with a wrong baseline. It is the mean reward so far if args.baseline is 1, and else 0.",
        _changed("baseline", lambda baseline: "all_rewards" if baseline == "none" else "none"),
    ),
]
