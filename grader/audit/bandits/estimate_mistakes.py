"""Known mistakes that show in the estimates that `main` returns, on non-stationary and contextual bandits."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from grader.audit.bandits.mistakes import USUAL_VALUES, with_rule
from grader.audit.bandits.results import EstimateModel, learnt
from grader.audit.bandits.runs import BanditRun
from grader.checks.diagnosis import Mistake
from reference.arrays import Floats, Ints
from reference.contextual import learnt_by_state


def _each(name: str, text: str, *models: EstimateModel) -> list[Mistake[EstimateModel]]:
    return [Mistake(name, f"All your estimates fit {text}", model) for model in models]


def _set_to(**settings: Any) -> EstimateModel:
    return lambda run: learnt(run.with_settings(settings))


def _alpha_fixed_at(value: float) -> EstimateModel:
    return lambda run: _set_to(step_size=value if run.learner.step_size else 0.0)(run)


def _stepping(size: Callable[[float, int, int], float], mode: str | None = None) -> EstimateModel:
    """The step size is `size(alpha, count, step)`. With a `mode`, runs in other modes are right."""

    def model(run: BanditRun) -> Floats:
        if mode not in (None, run.flags.get("mode")):
            return learnt(run)
        learner = with_rule(run.learner, lambda q, r, n, t, alpha: q + size(alpha, n, t) * (r - q))
        return learnt(replace(run, learner=learner))

    return model


def _filed_under(states: Callable[[Ints], Ints]) -> EstimateModel:
    """Each reward goes to a state that `states` makes of the states visited."""

    def model(run: BanditRun) -> Floats:
        filed = states(run.bandit.visits())[: len(run.actions)]
        return learnt_by_state(run.learner, run.bandit.states, filed, run.actions, run.rewards)

    return model


def _one_row(run: BanditRun) -> Floats:
    return np.tile(run.learner.learnt(run.actions, run.rewards), (run.bandit.states, 1))


def _counting_by(key: Callable[[int, int], int]) -> EstimateModel:
    """One count serves all the pairs of a state and an arm that have the same `key`."""

    def model(run: BanditRun) -> Floats:
        values = np.full((run.bandit.states, run.bandit.arms), float(run.learner.initial))
        counts: Counter[int] = Counter()
        for step, (state, arm, reward) in enumerate(zip(run.states, run.actions, run.rewards, strict=True), start=1):
            counts[key(state, arm)] += 1
            values[state, arm] = run.learner.updated(values[state, arm], reward, counts[key(state, arm)], step)
        return values

    return model


def _greedy_steps_only(run: BanditRun) -> Floats:
    kept = run.told_greedy | ~run.asked
    return learnt_by_state(run.learner, run.bandit.states, run.states[kept], run.actions[kept], run.rewards[kept])


def _unbiased(alpha: float, updates: int) -> float:
    return alpha / (1 - (1 - alpha) ** updates)


_AVERAGE = "The sample average moves by 1/n, where n counts this estimate's rewards, this one included."
_CONSTANT = "A constant step is Q += alpha * (R - Q) every time."
_TRACE = "Each arm has its own trace, which starts at 0 and moves by alpha * (1 - trace) just before it is used."

_COMMON = [
    *_each("ignores_initial", "a start at 0. They should start at args.initial.", _set_to(initial=0.0)),
    *_each("no_update_when_exploring", "learning on greedy steps only. Learn from every reward.", _greedy_steps_only),
    *_each(
        "alpha_hard_coded",
        "a step size that does not come from args.alpha.",
        *map(_alpha_fixed_at, USUAL_VALUES),
    ),
]

NONSTATIONARY_MISTAKES = [
    *_COMMON,
    *_each(
        "counts_start_at_one", f"counts that start at 1. {_AVERAGE}", _stepping(lambda a, n, t: 1 / (n + 1), "average")
    ),
    *_each(
        "one_count_for_all_arms", f"one count for all arms. {_AVERAGE}", _stepping(lambda a, n, t: 1 / t, "average")
    ),
    *_each(
        "ignores_alpha",
        "plain averaging, which never forgets, in a mode that should use alpha.",
        *(_stepping(lambda a, n, t: 1 / n, mode) for mode in (None, "constant", "unbiased")),
    ),
    *_each("alpha_weights_swapped", f"a step of 1 - alpha. {_CONSTANT}", _stepping(lambda a, n, t: 1 - a, "constant")),
    *_each("alpha_divided_by_count", f"a step of alpha / n. {_CONSTANT}", _stepping(lambda a, n, t: a / n, "constant")),
    *_each(
        "one_trace_for_all_arms",
        f"one trace for all arms. {_TRACE}",
        _stepping(lambda a, n, t: _unbiased(a, t), "unbiased"),
    ),
    *_each(
        "trace_has_no_effect",
        f"a plain constant step in the unbiased mode, as when the trace starts at 1. {_TRACE}",
        _stepping(lambda a, n, t: a, "unbiased"),
    ),
    *_each(
        "trace_moved_late",
        f"a trace that moves after it is used. {_TRACE}",
        _stepping(lambda a, n, t: _unbiased(a, max(n - 1, 1)), "unbiased"),
    ),
]

CONTEXTUAL_MISTAKES = [
    *_COMMON,
    *_each("counts_start_at_one", f"counts that start at 1. {_AVERAGE}", _stepping(lambda a, n, t: a or 1 / (n + 1))),
    *_each("ignores_alpha", f"plain averaging, whatever alpha is. {_CONSTANT}", _set_to(step_size=0.0)),
    *_each(
        "updates_the_next_state",
        "rewards that go to the state after the step. Read env.state before env.step, which changes it.",
        _filed_under(lambda visits: visits[1:]),
    ),
    *_each(
        "reads_the_state_once",
        "rewards that all go to the first state. Read env.state on every step.",
        _filed_under(lambda visits: np.full_like(visits, visits[0])),
    ),
    *_each("states_share_one_row", "one row that all states share, as [[q] * arms] * states makes.", _one_row),
    *_each("states_share_counts", f"one count for an arm in all states. {_AVERAGE}", _counting_by(lambda s, a: a)),
    *_each("arms_share_counts", f"one count for all arms of a state. {_AVERAGE}", _counting_by(lambda s, a: s)),
]
