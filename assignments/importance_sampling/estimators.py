"""Weighted importance sampling on the lake, and the known ways to get it wrong."""

from typing import Any

import numpy as np
from driver import BEHAVIOUR, TARGET

from grader.api import Change, EpisodicRun, RecordedEpisode, close, learning_with, mistakes
from reference.arrays import Bools
from reference.importance_sampling import ImportanceSampling
from reference.mistakes import returns
from reference.mistakes.returns import returning, visiting


def estimator(run: EpisodicRun) -> ImportanceSampling:
    return ImportanceSampling(TARGET, BEHAVIOUR)


def has_evidence(run: EpisodicRun) -> Bools:
    """The states from which some return has a weight above 0: all actions from there on are the target policy's."""
    trace = run.trace
    strays = np.append(TARGET[0, trace.actions] == 0, False)[::-1].cumsum()[::-1]  # from each step to the run's end
    ends = np.append(trace.starts[1:], len(trace))[trace.episode_numbers]
    return np.bincount(np.array(trace.states)[strays[:-1] == strays[ends]], minlength=len(TARGET)) > 0


def difference(run: EpisodicRun, learner: ImportanceSampling) -> str | None:
    """Judges the states that have evidence. Another test judges the rest."""
    faults = np.flatnonzero(has_evidence(run) & ~close(run.returned, learner.values))
    if not len(faults):
        return None
    state = faults[-1]  # the one nearest the goal has the shortest returns
    return (
        f"You returned {run.returned[state]:.5f} for state {state}, but weighted every-visit importance sampling "
        f"gives {learner.values[state]:.5f} on the episodes that you played."
    )


def _weighting(altered: Any) -> Change:
    """The weights are `altered(right_weights)`."""
    return learning_with(weights=lambda self, episode: altered(ImportanceSampling.weights(self, episode)))


def _scaling_ratios(factor: float) -> Change:
    return learning_with(ratios=lambda ratios: (factor * np.array(ratios)).tolist())


def _own_ratios(self: ImportanceSampling, episode: RecordedEpisode) -> list[float]:
    return [self.ratios[state][action] for state, action in zip(episode.states, episode.actions, strict=True)]


def _weights_from_the_start(self: ImportanceSampling, episode: RecordedEpisode) -> list[float]:
    return ImportanceSampling.weights(self, RecordedEpisode(episode.states[::-1], episode.actions[::-1]))[::-1]


# Harmless by itself, but it changes how many visits are counted, and which one is met first.
_STOPS_AT_WEIGHT_ZERO = visiting(lambda visits: [visit for visit in visits if visit[2]])

ORDINARY = [learning_with(weighted=False), learning_with(weighted=False) + _STOPS_AT_WEIGHT_ZERO]
ONE_VISIT = [returns.FIRST_VISITS_ONLY, returns.LAST_VISITS_ONLY, returns.FIRST_VISITS_ONLY + _STOPS_AT_WEIGHT_ZERO]
ORDINARY_ONE_VISIT = [change + learning_with(weighted=False) for change in ONE_VISIT]

MISTAKES = [
    *mistakes(
        "ordinary_for_weighted",
        "You divide by a number of visits, as ordinary importance sampling does. Divide by the sum of the weights.",
        *ORDINARY,
    ),
    *mistakes("first_visit", "Only one visit to a state counts in each episode. Use every visit.", *ONE_VISIT),
    *mistakes(
        "rewards_shifted",
        "Each return lacks the reward of its own step. Add the reward to G before you update V.",
        returning(lambda rewards, gamma: [sum(rewards[step + 1 :]) for step in range(len(rewards))]),
    ),
    *mistakes(
        "reward_never_counted",
        "No reward reaches any value. The only reward comes on an episode's last step: does your update see that step?",
        returns.LAST_STEP_SKIPPED,
    ),
    *mistakes(
        "first_transition_skipped",
        "The first step of each episode is left out. A backward loop must reach step 0.",
        returns.FIRST_STEP_SKIPPED,
    ),
    *mistakes(
        "last_state_not_updated",
        "The state of each episode's last step is not updated, though its reward and action count for the others.",
        returns.LAST_VISIT_SKIPPED,
    ),
    *mistakes(
        "ratio_not_accumulated",
        "Each return is weighted by the ratio of one step. Multiply the ratios of all steps from there to the end.",
        learning_with(weights=_own_ratios),
    ),
    # A ratio of 1 gives the same values as a weight that is set to the ratio, and not multiplied by it.
    *mistakes(
        "equal_weights",
        "All returns that count have the same weight. It should be the product of target / behaviour over all steps "
        "from there to the end, and so grow with their number.",
        _scaling_ratios(0.5),
    ),
    *mistakes(
        "weight_a_step_late",
        "The weight leaves out the action taken in the state itself, as it would for Q. Update it before V.",
        _weighting(lambda weights: [*weights[1:], 1.0]),
    ),
    *mistakes(
        "whole_episode_weight",
        "Every step gets the weight of the whole episode. Only the actions from that step on belong in it.",
        _weighting(lambda weights: weights[:1] * len(weights)),
    ),
    *mistakes(
        "weight_from_the_start",
        "The weight covers the actions up to each step. It should cover those from that step to the end.",
        learning_with(weights=_weights_from_the_start),
    ),
    *mistakes(
        "reward_for_return",
        "You average each step's own reward. Average its return: the sum of the rewards from there on.",
        learning_with(gamma=0.0),
    ),
    *mistakes(
        "no_weights",
        "All returns count alike, which estimates the behaviour policy. Weight them by the ratio target / behaviour.",
        _weighting(lambda weights: [1.0] * len(weights)),
    ),
    *mistakes(
        "wrong_ratio",
        "The ratio of an action of the target policy is off. It is target / behaviour, (1/2) / (1/4).",
        *map(_scaling_ratios, (0.25, 2)),
    ),
    *mistakes(
        "discounted",
        "You discount the returns. This task has no discounting.",
        *(learning_with(gamma=gamma) for gamma in (0.9, 0.95, 0.99)),
    ),
]
