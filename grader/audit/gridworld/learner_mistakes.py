"""Known mistakes in Monte Carlo policy iteration, each as the correct learner with one part replaced."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from grader.audit.gridworld.answers import (
    CONSTANT_START,
    FIRST_POLICY,
    HARD_CODED_GAMMA,
    LATER_TIES,
    USUAL_GAMMAS,
    searched_from,
)
from grader.audit.gridworld.learner import (
    Learner,
    at_each_step,
    discounts,
    followed,
    improved,
    round_totals,
    running_means,
    soften,
    totals,
)
from grader.audit.gridworld.rollouts import Run
from grader.checks.diagnosis import Mistake
from reference.arrays import Bools, Floats
from reference.gridworld import ACTIONS, STATES
from reference.mdp import greedy_policy


def _reweighted(change: Callable[[Floats], Floats]) -> Learner:
    return Learner(discount=lambda run: change(discounts(run)))


def _fixed_gamma(gamma: float) -> Learner:
    return _reweighted(lambda weights: np.asarray(gamma ** np.arange(len(weights)), np.float64))


def _averaging(rule: Callable[[Floats, Floats], Floats]) -> Learner:
    return Learner(average=lambda run, returns: rule(*round_totals(run, returns)))


def _latest(sums: Floats, counts: Floats) -> Floats:
    last_tried = np.maximum.accumulate(np.indices(counts.shape)[0] * (counts > 0), axis=0)
    return np.take_along_axis(sums, last_tried, axis=0)


def _every_pair(run: Run, _: Floats) -> Floats:
    steps = np.arange(run.rewards.shape[-1])
    returns = run.rewards @ np.tril(run.settings.gamma ** np.abs(steps[:, None] - steps))
    return running_means(totals(run.states, run.actions, returns), totals(run.states, run.actions, 1))


def _credits_greedy_action(run: Run, returns: Floats) -> Floats:
    values, counts = np.zeros((2, STATES, ACTIONS))
    history = []
    for starts, earned in zip(run.states[..., 0], returns, strict=True):
        pairs = starts, greedy_policy(values)[starts]
        counts[pairs] += 1
        values[pairs] += (earned - values[pairs]) / counts[pairs]
        history.append(values.copy())
    return np.array(history)


def _search_from(constant: float, keeps_action: bool) -> Learner:
    def improve(run: Run, values: Floats, error: Floats) -> Bools:
        policies = [FIRST_POLICY]
        for table, greedy in zip(values, improved(run, values, error), strict=True):
            policies.append(searched_from(constant, table, greedy, policies[-1 if keeps_action else 0]))
        return np.array(policies[1:])

    return Learner(improve=improve)


def _improved_mid_round(run: Run, policies: Bools) -> Bools:
    """A state has its new action once its own rollouts are done. While only some are, it may have any."""
    started = run.states[..., 0, None] == np.arange(STATES)
    share = (started.cumsum(axis=1) - started) / started.sum(axis=1, keepdims=True)
    done = np.take_along_axis(share, run.states, axis=-1)[..., None]
    return np.where(done == 0, followed(run, policies), (done < 1) | at_each_step(run, policies))


def _improved_a_round_late(run: Run, values: Floats, error: Floats) -> Bools:
    return np.concatenate([FIRST_POLICY[None], improved(run, values, error)[:-1]])


def _exploring(rates: Callable[[float], tuple[float, float]]) -> Learner:
    """`rates` turns the test's ε into that of a rollout's first step and that of its later ones."""

    def explore(run: Run, greedy: Bools) -> Floats:
        first, later = rates(run.settings.epsilon or 0)
        return soften(greedy, np.where(np.arange(greedy.shape[-2]) == 0, first, later)[:, None])

    return Learner(explore=explore)


ESTIMATE_MISTAKES = [
    *(Mistake(*HARD_CODED_GAMMA, _fixed_gamma(gamma)) for gamma in USUAL_GAMMAS),
    Mistake("ignores_gamma", "Your return is the plain sum of the rewards. Discount them by gamma.", _fixed_gamma(1)),
    *(
        Mistake(
            "rewards_shifted",
            "Your rewards are a step out of line with their discounts. The first counts in full, the second gamma "
            "times, the third gamma squared times.",
            _reweighted(change),
        )
        for change in (
            lambda weights: weights * weights[1],
            lambda weights: weights[:-1] * weights[1],
            lambda weights: np.roll(weights, -1),
            lambda weights: np.append(1, weights[:-1]),
        )
    ),
    *(
        Mistake("first_transition_skipped", "Your return leaves out the first step's reward.", _reweighted(change))
        for change in (
            lambda weights: np.append(0, weights[1:]),
            lambda weights: np.append(0, weights[:-1]),
            lambda weights: np.append(0, weights),
        )
    ),
    Mistake(
        "last_transition_skipped",
        "Your return ends a step early. It has mc_length rewards.",
        _reweighted(lambda weights: weights[:-1]),
    ),
    Mistake(
        "one_step_too_many",
        "Your return has one reward too many. The first step is one of the mc_length steps.",
        _reweighted(lambda weights: np.append(weights, weights[-1] * weights[1])),
    ),
    Mistake(
        "discounts_backwards",
        "You discount the first reward most. G = γG + R is for going through the rewards from the last one back.",
        _reweighted(lambda weights: weights[::-1]),
    ),
    Mistake(
        "keeps_last_return",
        "Your estimate is the latest return alone. Average the returns of all rounds.",
        _averaging(_latest),
    ),
    Mistake(
        "counts_start_at_one",
        "You divide by one more than the number of returns.",
        _averaging(lambda sums, counts: sums.cumsum(axis=0) / (counts.cumsum(axis=0) + 1)),
    ),
    Mistake(
        "updates_every_pair",
        "You update every state and action of a rollout. Update only its first.",
        Learner(average=_every_pair),
    ),
]

POLICY_MISTAKES = [
    Mistake(*LATER_TIES, Learner(improve=lambda run, *rest: improved(replace(run, any_tie=True), *rest))),
    *(Mistake(*CONSTANT_START, _search_from(constant, keeps)) for constant in (0, -1) for keeps in (False, True)),
    Mistake(
        "improves_mid_round",
        "Your policy changes in the middle of a round. Improve it only after all of the round's rollouts.",
        Learner(follow=_improved_mid_round),
    ),
    Mistake(
        "improves_first",
        "The policy that you return ignores the last round. In each round, make the rollouts first and then improve.",
        Learner(improve=_improved_a_round_late, follow=at_each_step),
    ),
    Mistake(
        "improves_only_at_the_end",
        "All your rollouts follow the first policy. Improve it after every round.",
        Learner(follow=lambda run, _: FIRST_POLICY[run.states]),
    ),
]

# The rest can be made only with ε-greedy rollouts.
SOFT_ESTIMATE_MISTAKES = [
    Mistake(
        "credits_greedy_action",
        "You credit the return to the policy's action. Credit it to the first action that the rollout really took.",
        Learner(average=_credits_greedy_action),
    ),
]

EXPLORATION_MISTAKES = [
    Mistake("never_explores", "Your rollouts never explore. Make each step ε-greedy.", _exploring(lambda _: (0, 0))),
    *(
        Mistake("epsilon_hard_coded", "You explore at a fixed rate. Use args.epsilon.", _exploring(rates))
        for rates in (lambda _: (0.02, 0.02), lambda _: (0.1, 0.1))
    ),
    Mistake(
        "explores_first_step_only",
        "Only the first step of your rollouts explores. Make each step ε-greedy.",
        _exploring(lambda epsilon: (epsilon, 0)),
    ),
    Mistake(
        "first_step_never_explores",
        "The first step of your rollouts is always greedy. Make it ε-greedy, like the others.",
        _exploring(lambda epsilon: (0, epsilon)),
    ),
]
