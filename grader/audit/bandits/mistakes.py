"""Known mistakes of ε-greedy learners, each a small change to the reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from grader.audit.bandits.runs import BanditModel, BanditRun
from grader.checks.choices import TIE_TOLERANCE, Choices, DrawnChoices
from grader.checks.diagnosis import Mistake
from reference.arrays import Floats
from reference.bandits import BanditLearner, EpsilonGreedy, Knowledge, UpperConfidenceBound
from reference.policies import Policy, best_actions, epsilon_greedy

Model = TypeVar("Model")
Rule = Callable[[float, float, int, int, float], float]


@dataclass(frozen=True, kw_only=True)
class _OtherRule(EpsilonGreedy):
    rule: Rule

    def updated(self, estimate: Any, reward: Any, count: Any, step: Any) -> Any:
        return self.rule(estimate, reward, count, step, self.step_size)


def with_rule(learner: BanditLearner, rule: Rule) -> BanditLearner:
    return _OtherRule(arms=learner.arms, step_size=learner.step_size, initial=learner.initial, rule=rule)


def _knowledge(run: BanditRun, rule: Rule) -> Knowledge:
    return run.replay(with_rule(run.learner, rule))


def updating(rule: Rule, *, when_averaging: bool | None = None) -> BanditModel:
    """A learner that updates by `rule(estimate, reward, count, step, alpha)`: always, or in one branch alone."""

    def model(run: BanditRun) -> Choices:
        applies = when_averaging in (None, run.learner.step_size == 0)
        return run.choices(run.learner, _knowledge(run, rule)) if applies else run.correct

    return model


def set_to(**settings: Any) -> BanditModel:
    """A learner that has these settings, whatever the flags say."""
    return lambda run: run.choices(replace(run.learner, **settings))


def choosing(policy: Callable[[Floats, float], Policy], rule: Rule | None = None) -> BanditModel:
    """A learner that acts by `policy(values, epsilon)`."""

    def model(run: BanditRun) -> Choices:
        values = (_knowledge(run, rule) if rule else run.knowledge).values
        return Choices(run.actions, policy(values, run.flags.get("epsilon", 0.0)), values, "arm")

    return model


def _averaging_with(step_size: Callable[[int, int], float]) -> BanditModel:
    return updating(lambda q, r, n, t, alpha: q + step_size(n, t) * (r - q), when_averaging=True)


def _stepping_with(step_size: Callable[[float, int], float]) -> BanditModel:
    return updating(lambda q, r, n, t, alpha: q + step_size(alpha, n) * (r - q), when_averaging=False)


def _exploring_at(rate: Callable[[float, Floats], Any]) -> BanditModel:
    def policy(values: Floats, epsilon: float) -> Policy:
        rates = np.minimum(rate(epsilon, np.arange(len(values), dtype=float)[:, None]), 1)
        return epsilon_greedy(values, rates, TIE_TOLERANCE)

    return choosing(policy)


def _exploring_among(allowed: Callable[[Any], Any]) -> BanditModel:
    def policy(values: Floats, epsilon: float) -> Policy:
        best = best_actions(values, TIE_TOLERANCE)
        among = np.broadcast_to(allowed(best), best.shape)
        exploring = among / among.sum(axis=1, keepdims=True)
        return Policy((1 - epsilon) * best / best.sum(axis=1, keepdims=True) + epsilon * exploring, best)

    return choosing(policy)


def _first_best(values: Floats, epsilon: float) -> Policy:
    # Where a mistake leaves many exact ties, free tie-breaking would let it explain any trace at all.
    return epsilon_greedy(np.eye(values.shape[1])[values.argmax(axis=1)], epsilon)


def _search_from(floor: float) -> BanditModel:
    def model(run: BanditRun) -> Choices:
        learner, knowledge = run.learner, run.knowledge
        values = learner.bounds(knowledge) if isinstance(learner, UpperConfidenceBound) else knowledge.values
        epsilon = learner.rate(knowledge.steps[:, None]) if isinstance(learner, EpsilonGreedy) else 0.0
        searched = np.where(values.max(axis=1, keepdims=True) <= floor, np.eye(learner.arms)[0], values)
        return Choices(run.actions, epsilon_greedy(searched, epsilon, TIE_TOLERANCE), values, "arm")

    return model


def _keeps_state(run: BanditRun) -> Choices:
    history = [run]
    while (earlier := history[0].previous) and earlier.learner.arms == run.learner.arms:
        history.insert(0, earlier)
    learner = replace(run.learner, initial=history[0].learner.initial)
    actions = np.concatenate([each.actions for each in history])
    whole = learner.replay(actions, np.concatenate([each.rewards for each in history]))
    return run.choices(learner, whole.rows(slice(-len(run.actions), None)))


def _learning_only_when_greedy(random_ties: bool) -> BanditModel:
    """Most arms stay tied at the initial value, so a model has to say how ties are broken."""

    def model(run: BanditRun) -> Choices:
        learner, rows = run.learner, []
        estimates, counts = [learner.initial] * learner.arms, [0] * learner.arms
        for arm, reward, asked, told_greedy in zip(
            run.actions.tolist(), run.rewards.tolist(), run.asked.tolist(), run.told_greedy.tolist(), strict=True
        ):
            rows.append(estimates.copy())
            if told_greedy if asked else estimates[arm] == max(estimates):
                counts[arm] += 1
                estimates[arm] = learner.updated(estimates[arm], reward, counts[arm], len(rows))
        values, epsilon = np.array(rows), float(run.flags["epsilon"])
        if random_ties:
            return DrawnChoices(run.actions, epsilon_greedy(values, epsilon), values, "arm")
        return Choices(run.actions, _first_best(values, epsilon), values, "arm")

    return model


def _truncated(q: float, r: float, n: int, t: int, alpha: float) -> float:
    return int(int(q) + (alpha or 1 / n) * (r - int(q)))


USUAL_VALUES = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5)
_AVERAGE = "The sample average moves by 1/n, where n counts this arm's pulls, this one included."
_CONSTANT = "With alpha above 0, every update is Q += alpha * (R - Q)."
_UNIFORM = "An exploring step picks among all arms alike, the best one too."


def choices_fit(name: str, text: str, *models: BanditModel) -> list[Mistake[BanditModel]]:
    return [Mistake(name, f"All your choices fit {text}", model) for model in models]


def named(mistakes: Sequence[Mistake[Model]], *names: str) -> list[Mistake[Model]]:
    return [mistake for mistake in mistakes if mistake.name in names]


def _fixed(value: float) -> Callable[..., float]:
    return lambda *_: value


def _scaled(factor: float) -> BanditModel:
    return _exploring_at(lambda epsilon, t: epsilon * factor)


def _decaying(factor: float) -> BanditModel:
    return _exploring_at(lambda epsilon, t: epsilon * factor**t)


def _fading(run: BanditRun) -> Choices:
    return _exploring_at(lambda epsilon, t: epsilon * np.maximum(1 - t / run.bandit.steps, 0))(run)


# Mistakes in keeping the estimates, whatever picks the arm.
ESTIMATE_MISTAKES = [
    *choices_fit(
        "counts_start_at_one",
        f"counts that start at 1 instead of 0. {_AVERAGE}",
        _averaging_with(lambda n, t: 1 / (n + 1)),
    ),
    *choices_fit(
        "count_raised_twice",
        f"a count that rises twice on each pull. {_AVERAGE}",
        _averaging_with(lambda n, t: 1 / (2 * n)),
        _averaging_with(lambda n, t: 1 / (2 * n - 1)),
    ),
    *choices_fit(
        "count_raised_late",
        f"a count that rises after the update. {_AVERAGE}",
        _averaging_with(lambda n, t: 1 / max(n - 1, 1)),
    ),
    *choices_fit(
        "one_count_for_all_arms",
        f"one count for all arms together. {_AVERAGE}",
        _averaging_with(lambda n, t: 1 / t),
        _averaging_with(lambda n, t: 1 / (t + 1)),
    ),
    *choices_fit(
        "keeps_last_reward", f"an estimate that is just the last reward. {_AVERAGE}", _averaging_with(_fixed(1.0))
    ),
    *choices_fit(
        "never_averages",
        f"a constant step size where alpha is 0. {_AVERAGE}",
        *(_averaging_with(_fixed(value)) for value in USUAL_VALUES),
    ),
    *choices_fit(
        "sums_rewards",
        f"estimates that add rewards up without taking the old estimate off. {_AVERAGE}",
        updating(lambda q, r, n, t, alpha: q + r, when_averaging=True),
        updating(lambda q, r, n, t, alpha: q + (alpha or 1 / n) * r),
        updating(lambda q, r, n, t, alpha: q + r / n, when_averaging=True),
    ),
    *choices_fit("ignores_alpha", f"plain averaging, whatever alpha is. {_CONSTANT}", set_to(step_size=0.0)),
    *choices_fit(
        "alpha_hard_coded",
        f"a step size that does not come from args.alpha. {_CONSTANT}",
        *(_stepping_with(_fixed(value)) for value in USUAL_VALUES),
    ),
    *choices_fit(
        "first_step_size_is_one",
        f"a first update with step size 1. {_CONSTANT}",
        _stepping_with(lambda a, n: a if n > 1 else 1),
    ),
    *choices_fit("alpha_weights_swapped", f"a step size of 1 - alpha. {_CONSTANT}", _stepping_with(lambda a, n: 1 - a)),
    *choices_fit(
        "alpha_divided_by_count", f"a step size of alpha / n. {_CONSTANT}", _stepping_with(lambda a, n: a / n)
    ),
    *choices_fit(
        "ignores_initial", "estimates that start at 0. They should start at args.initial.", set_to(initial=0.0)
    ),
    *choices_fit(
        "state_kept_between_calls", "estimates left over from the last call. Create them inside `main`.", _keeps_state
    ),
]

_GREEDY_MISTAKES = [
    *choices_fit(
        "integer_estimates",
        "estimates that are cut to whole numbers. Keep them in an array of floats.",
        choosing(lambda values, epsilon: _first_best(np.trunc(values), epsilon), _truncated),
    ),
    *choices_fit(
        "no_update_when_exploring",
        "estimates that change only on greedy steps. Learn from every reward.",
        *map(_learning_only_when_greedy, (False, True)),
    ),
]

BEST_ARM_MISTAKES = [
    *choices_fit(
        "picks_the_worst_arm",
        "a greedy step that takes the lowest estimate, not the highest.",
        choosing(lambda values, epsilon: epsilon_greedy(-values, epsilon, TIE_TOLERANCE)),
    ),
    *choices_fit(
        "best_search_from_constant",
        "a search for the best arm that starts from a constant, and so misses values below it.",
        *map(_search_from, (0.0, -1.0)),
    ),
]

EXPLORATION_MISTAKES = [
    *choices_fit(
        "never_explores_last_arm",
        f"exploration that leaves out the last arm; np.random.randint(n) already stops below n. {_UNIFORM}",
        _exploring_among(lambda best: np.arange(best.shape[1]) < best.shape[1] - 1),
    ),
    *choices_fit(
        "never_explores_first_arm",
        f"exploration that leaves out arm 0. {_UNIFORM}",
        _exploring_among(lambda best: np.arange(best.shape[1]) > 0),
    ),
    *choices_fit(
        "explores_only_other_arms",
        f"exploration that leaves out the best arm. {_UNIFORM}",
        _exploring_among(lambda best: np.arange(best.shape[1]) != best.argmax(axis=1)[:, None]),
    ),
    *choices_fit(
        "never_explores", "a learner that is always greedy. Explore with probability args.epsilon.", _scaled(0)
    ),
    *choices_fit(
        "epsilon_inverted", "exploring with probability 1 - epsilon.", _exploring_at(lambda epsilon, t: 1 - epsilon)
    ),
    *choices_fit(
        "epsilon_hard_coded",
        "a rate of exploration that does not come from args.epsilon.",
        *(_exploring_at(_fixed(value)) for value in USUAL_VALUES),
    ),
    *choices_fit(
        "epsilon_too_high",
        "exploring more often than args.epsilon asks.",
        *map(_scaled, (1.1, 1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 2)),
    ),
    *choices_fit(
        "epsilon_too_low",
        "exploring less often than args.epsilon asks.",
        *map(_scaled, (0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5, 0.1)),
    ),
    *choices_fit(
        "epsilon_decays",
        "a rate of exploration that falls over time. Here epsilon stays constant.",
        *map(_decaying, (0.9, 0.95, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9999)),
        _exploring_at(lambda epsilon, t: epsilon / (t + 1)),
        _exploring_at(lambda epsilon, t: epsilon / np.sqrt(t + 1)),
        _fading,
    ),
]

EPSILON_GREEDY_MISTAKES = [*ESTIMATE_MISTAKES, *_GREEDY_MISTAKES, *BEST_ARM_MISTAKES, *EXPLORATION_MISTAKES]
