"""Known mistakes in weighted importance sampling, each a small variant of the reference."""

from collections.abc import Callable, Iterable
from functools import partial

from grader.audit.off_policy.runs import BEHAVIOUR, TARGET
from grader.checks.diagnosis import Mistake
from reference.importance_sampling import ImportanceSampling
from reference.monte_carlo import Episode, discounted_returns

Estimator = Callable[..., ImportanceSampling]
Visits = Iterable[tuple[int, float, float]]


class _RewardsShifted(ImportanceSampling):
    def visits(self, episode: Episode) -> Visits:
        return zip(episode.states, [*discounted_returns(episode.rewards, 1)[1:], 0], self.weights(episode), strict=True)


class _NoRewards(ImportanceSampling):
    def update(self, episode: Episode) -> None:
        """Every value stays 0."""


class _FirstSkipped(ImportanceSampling):
    def visits(self, episode: Episode) -> Visits:
        return list(super().visits(episode))[1:]


class _RatioNotAccumulated(ImportanceSampling):
    def weights(self, episode: Episode) -> list[float]:
        return [self.ratios[state][action] for state, action in zip(episode.states, episode.actions, strict=True)]


class _WeightLate(ImportanceSampling):
    def weights(self, episode: Episode) -> list[float]:
        return [*super().weights(episode)[1:], 1.0]


class _WholeEpisodeWeight(ImportanceSampling):
    def weights(self, episode: Episode) -> list[float]:
        return super().weights(episode)[:1] * len(episode.states)


class _WeightFromTheStart(ImportanceSampling):
    def weights(self, episode: Episode) -> list[float]:
        return super().weights(Episode(episode.states[::-1], episode.actions[::-1]))[::-1]


class _RewardForReturn(ImportanceSampling):
    def visits(self, episode: Episode) -> Visits:
        return zip(episode.states, episode.rewards, self.weights(episode), strict=True)


class _LastVisitSkipped(ImportanceSampling):
    def visits(self, episode: Episode) -> Visits:
        return list(super().visits(episode))[:-1]


class _StopsAtWeightZero(ImportanceSampling):
    """Harmless, unless the visits are counted."""

    def visits(self, episode: Episode) -> Visits:
        return [visit for visit in super().visits(episode) if visit[2]]


class _Backwards(ImportanceSampling):
    """Harmless, unless only the visit that is met first counts."""

    def visits(self, episode: Episode) -> Visits:
        return list(super().visits(episode))[::-1]


def _estimator(kind: type[ImportanceSampling] = ImportanceSampling, **changes: object) -> Estimator:
    return partial(partial(kind, target=TARGET, behaviour=BEHAVIOUR), **changes)


REFERENCE = _estimator()
FIRST_SKIPPED = _estimator(_FirstSkipped)
ORDINARY = [_estimator(kind, weighted=False) for kind in (ImportanceSampling, _StopsAtWeightZero)]
ONE_VISIT = [_estimator(kind, first_visit=True) for kind in (ImportanceSampling, _Backwards, _StopsAtWeightZero)]
ORDINARY_ONE_VISIT = [partial(estimator, weighted=False) for estimator in ONE_VISIT]

MISTAKES: list[Mistake[Estimator]] = [
    *(
        Mistake(
            "ordinary_for_weighted",
            "You divide by a number of visits, as ordinary importance sampling does. Divide by the sum of the weights.",
            estimator,
        )
        for estimator in ORDINARY
    ),
    *(
        Mistake("first_visit", "Only one visit to a state counts in each episode. Use every visit.", estimator)
        for estimator in ONE_VISIT
    ),
    Mistake(
        "rewards_shifted",
        "Each return lacks the reward of its own step. Add the reward to G before you update V.",
        _estimator(_RewardsShifted),
    ),
    Mistake(
        "reward_never_counted",
        "No reward reaches any value. The only reward comes on an episode's last step: does your update see that step?",
        _estimator(_NoRewards),
    ),
    Mistake(
        "first_transition_skipped",
        "The first step of each episode is left out. A backward loop must reach step 0.",
        FIRST_SKIPPED,
    ),
    Mistake(
        "last_state_not_updated",
        "The state of each episode's last step is not updated, though its reward and action count for the others.",
        _estimator(_LastVisitSkipped),
    ),
    Mistake(
        "ratio_not_accumulated",
        "Each return is weighted by the ratio of one step. Multiply the ratios of all steps from there to the end.",
        _estimator(_RatioNotAccumulated),
    ),
    Mistake(
        "weight_a_step_late",
        "The weight leaves out the action taken in the state itself, as it would for Q. Update it before V.",
        _estimator(_WeightLate),
    ),
    Mistake(
        "whole_episode_weight",
        "Every step gets the weight of the whole episode. Only the actions from that step on belong in it.",
        _estimator(_WholeEpisodeWeight),
    ),
    Mistake(
        "weight_from_the_start",
        "The weight covers the actions up to each step. It should cover those from that step to the end.",
        _estimator(_WeightFromTheStart),
    ),
    Mistake(
        "reward_for_return",
        "You average each step's own reward. Average its return: the sum of the rewards from there on.",
        _estimator(_RewardForReturn),
    ),
    Mistake(
        "no_weights",
        "All returns count alike, which estimates the behaviour policy. Weight them by the ratio target / behaviour.",
        _estimator(target=BEHAVIOUR),
    ),
    *(
        Mistake(
            "wrong_ratio",
            "The ratio of an action of the target policy is off. It is target / behaviour, (1/2) / (1/4).",
            _estimator(target=TARGET * factor),
        )
        for factor in (0.25, 0.5, 2)
    ),
    *(
        Mistake("discounted", "You discount the returns. This task has no discounting.", _estimator(gamma=gamma))
        for gamma in (0.9, 0.95, 0.99)
    ),
]
