"""Known mistakes in policy iteration, each as the correct planner on a changed round."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from grader.api import Mistake
from reference.arrays import Bools, Floats
from reference.gridworld import ACTIONS, GRIDWORLD, NEIGHBOURS, SLIPS, STATES
from reference.mdp import FiniteMDP

from .answers import CONSTANT_START, FIRST_POLICY, HARD_CODED_GAMMA, LATER_TIES, USUAL_GAMMAS, searched_from
from .planner import Planner, Round, evaluated, improved, looked_ahead

Result = TypeVar("Result")


def _with(part: Callable[[Round], Result], **changes: Any) -> Callable[[Round], Result]:
    return lambda turn: part(replace(turn, **changes))


def _search_from(constant: float, keeps_action: bool) -> Planner:
    def improve(turn: Round) -> Bools:
        otherwise = np.eye(ACTIONS, dtype=bool)[turn.before.policy] if keeps_action else FIRST_POLICY
        return searched_from(constant, looked_ahead(turn), improved(turn), otherwise)

    return Planner(improve=improve)


def _rewards_discounted(turn: Round) -> Floats:
    return evaluated(replace(turn, mdp=replace(GRIDWORLD, rewards=turn.gamma * GRIDWORLD.rewards)))


def _overwritten() -> FiniteMDP:
    """Of the outcomes that share a next state, only the last one's probability is kept. Mean rewards stay right."""
    transitions = np.zeros_like(GRIDWORLD.transitions)
    states, actions = np.indices((STATES, ACTIONS))
    for turns, probability in SLIPS.items():
        transitions[states, actions, NEIGHBOURS[states, (actions + turns) % ACTIONS]] = probability
    rewards = GRIDWORLD.look_ahead(np.zeros(STATES), 0) / transitions.sum(axis=-1)
    return FiniteMDP(transitions, np.broadcast_to(rewards[..., None], transitions.shape))


_SHARED = [
    Mistake(
        "no_gamma_in_improvement",
        "Your improvement ranks actions by reward + value. The next state's value needs gamma there too.",
        Planner(improve=_with(improved, gamma=1)),
    ),
    *(
        Mistake(*HARD_CODED_GAMMA, Planner(_with(evaluated, gamma=gamma), improve))
        for gamma in USUAL_GAMMAS
        for improve in (improved, _with(improved, gamma=gamma))
    ),
    *(
        Mistake(
            "rewards_shifted",
            "You discount the reward too, as if it came a step later. Only the next state's value takes gamma.",
            Planner(_rewards_discounted, improve),
        )
        for improve in (improved, _with(improved, gamma=1))
    ),
    Mistake(
        "no_reward_in_improvement",
        "Your improvement ranks actions by the next state's value alone. Add the reward for getting there.",
        Planner(improve=_with(improved, mdp=replace(GRIDWORLD, rewards=0 * GRIDWORLD.rewards))),
    ),
    Mistake(
        "no_slips_in_improvement",
        "Your improvement looks only at the intended move. Weigh all three outcomes by their probabilities.",
        Planner(improve=_with(improved, mdp=replace(GRIDWORLD, transitions=np.eye(STATES)[NEIGHBOURS]))),
    ),
    Mistake(
        "improves_first",
        "Your rounds improve the policy and then evaluate it. Evaluate first.",
        Planner(
            lambda turn: evaluated(replace(turn, before=turn.before._replace(policy=turn.after.policy))),
            lambda turn: improved(replace(turn, after=turn.before)),
        ),
    ),
    Mistake(*LATER_TIES, Planner(improve=_with(improved, any_tie=True))),
    *(Mistake(*CONSTANT_START, _search_from(constant, keeps)) for constant in (0, -1) for keeps in (False, True)),
]

ITERATIVE_MISTAKES = [
    *_SHARED,
    Mistake(
        "ignores_gamma",
        "You never discount. Multiply the next state's value by args.gamma.",
        Planner(_with(evaluated, gamma=1), _with(improved, gamma=1)),
    ),
    Mistake(
        "other_kind_of_sweep",
        "Your sweeps are those of another edition. In 2020 a sweep reads only the values of the sweep before; "
        "since 2021 it updates them in place, in the order of the states.",
        Planner(lambda turn: evaluated(replace(turn, in_place=not turn.in_place))),
    ),
    Mistake(
        "ignores_iterations",
        "You make one sweep in each round. Make args.iterations of them.",
        Planner(_with(evaluated, sweeps=1)),
    ),
    Mistake(
        "values_reset",
        "Each of your rounds starts from zeros. Go on from the values of the round before.",
        Planner(lambda turn: evaluated(replace(turn, before=turn.before._replace(values=np.zeros(STATES))))),
    ),
    Mistake(
        "stops_when_stable",
        "You stop once the policy is stable, but a few sweeps have not settled the values yet. Make every round.",
        Planner(lambda turn: turn.before.values if turn.was_stable else evaluated(turn)),
    ),
]

EXACT_MISTAKES = [
    *_SHARED,
    Mistake(
        "probabilities_overwritten",
        "Two outcomes of an action can end in the same state, and your matrix keeps only one. Add them up with +=.",
        Planner(_with(evaluated, mdp=_overwritten())),
    ),
    Mistake(
        "values_negated",
        "Your values have the wrong sign. The system is (I − γP) v = r.",
        Planner(lambda turn: -evaluated(turn)),
    ),
]
