"""The reference's bandit learners, against the course's published outputs and cases small enough for paper."""

import math

import numpy as np
import pytest
from pytest import approx

from reference.bandits import BanditLearner, Baseline, Gradient, UnbiasedStep, UpperConfidenceBound
from reference.behaviour import DecayingEpsilonGreedy, EpsilonGreedy, Fixed, Situations, Softmax
from reference.trace import RecordedEpisode, Step, Trace

LEARNERS = {
    "random": lambda states: BanditLearner(3, Fixed([1 / 3] * 3), states=states),
    "optimistic": lambda states: BanditLearner(3, EpsilonGreedy(0.3), initial=1, states=states),
    "constant step": lambda states: BanditLearner(3, EpsilonGreedy(0.3), 0.2, states=states),
    "decaying": lambda states: BanditLearner(3, DecayingEpsilonGreedy(0.9, 0.9, 0.2), states=states),
    "unbiased": lambda states: UnbiasedStep(3, EpsilonGreedy(0.3), 0.2, 4, states),
    "softmax": lambda states: BanditLearner(3, Softmax(0.7), states=states),
    "ucb": lambda states: UpperConfidenceBound(3, 2, states),
    **{name: lambda states, name=name: Gradient(3, 0.3, name, states) for name in Baseline.__args__},
}


def after(learner, *pulls):
    """The learner after these pairs of an arm and its reward."""
    for arm, reward in pulls:
        learner.update(Step(0, arm, float(reward), 0))
    return learner


def situations(learner, steps, choices=1):
    finished = np.full(choices, steps)
    return Situations(
        learner.all_action_values().repeat(choices, axis=0), [0] * choices, finished, 0 * finished, finished
    )


def chances(learner, *pulls):
    return learner.behaviour.policy(situations(after(learner, *pulls), len(pulls))).probabilities[0]


@pytest.mark.parametrize(
    ("alpha", "epsilon", "initial", "output"),
    [(0, 0.1, 0, "1.39 0.08"), (0, 0, 1, "1.48 0.22"), (0.15, 0.1, 0, "1.37 0.09"), (0.15, 0, 1, "1.52 0.04")],
)
def test_published_outputs(alpha, epsilon, initial, output):
    env, agent = np.random.RandomState(42), np.random.RandomState(42)
    values, means = env.normal(size=10), []
    for _ in range(100):
        learner, earned = BanditLearner(10, EpsilonGreedy(epsilon), alpha, initial), 0
        for _ in range(1000):
            arm = learner.values.argmax() if env.uniform() >= epsilon else agent.randint(10)
            reward = env.normal(values[arm])
            learner.update(Step(0, arm, reward, 0))
            earned += reward
        means.append(earned / 1000)
    assert f"{np.mean(means):.2f} {np.std(means):.2f}" == output


@pytest.mark.parametrize(
    ("kind", "step_size", "estimate"),
    [
        (BanditLearner, 0, 3),
        (BanditLearner, 0.5, 8 / 4 + 2 / 4 + 4 / 2),
        (UnbiasedStep, 0.5, (2 / 4 + 4 / 2) / (1 / 4 + 1 / 2)),
    ],
)
def test_the_estimate_after_two_rewards(kind, step_size, estimate):
    assert after(kind(2, EpsilonGreedy(), step_size, initial=8), (0, 2), (0, 4)).values[0] == approx([estimate, 8])


def test_epsilon_greedy_explores_the_best_arm_too():
    assert chances(BanditLearner(4, EpsilonGreedy(0.2)), (2, 1)) == approx([0.05, 0.05, 0.85, 0.05])
    assert chances(BanditLearner(3, EpsilonGreedy(0.3)), (2, -1)) == approx([0.45, 0.45, 0.1])
    assert chances(BanditLearner(4, EpsilonGreedy(1)), (2, 1)) == approx([0.25] * 4)


@pytest.mark.parametrize(("steps", "epsilon"), [(1, 0.4), (2, 0.2), (3, 0.15), (4, 0.15)])
def test_epsilon_decays_to_its_floor(steps, epsilon):
    learner = BanditLearner(2, DecayingEpsilonGreedy(0.8, decay=0.5, floor=0.15))
    assert 2 * chances(learner, *[(0, 1)] * steps)[1] == approx(epsilon)


def test_softmax_divides_by_the_temperature():
    assert chances(BanditLearner(2, Softmax(2)), (1, 2 * math.log(3))) == approx([0.25, 0.75])
    assert chances(BanditLearner(2, Softmax(1e-6)), (1, 1000)) == approx([0, 1])


def test_a_fixed_behaviour_looks_its_state_up():
    table = np.array([[[1, 0], [0.3, 0.7]]])
    met = Situations(np.zeros((2, 2)), [(0, 1), (0, 0)], *np.zeros((3, 2), int))
    assert Fixed(table).policy(met).probabilities.tolist() == [[0.3, 0.7], [1, 0]]


def test_ucb_tries_every_arm_and_then_follows_the_bound():
    assert chances(UpperConfidenceBound(2, c=2), (0, 100)) == approx([0, 1])
    pulls = (0, 1), (1, 0.5), (0, 1)
    bounds = [1 + 2 * math.sqrt(math.log(4) / 2), 0.5 + 2 * math.sqrt(math.log(4))]
    assert after(UpperConfidenceBound(2, c=2), *pulls).action_values([0])[0] == approx(bounds)
    assert chances(UpperConfidenceBound(2, c=2), *pulls) == approx([0, 1])


@pytest.mark.parametrize(
    ("baseline", "advantage"),
    [("none", 6), ("all_rewards", 3), ("earlier_rewards", 6), ("earlier_rewards_from_zero", 6)],
)
def test_a_gradient_step_moves_every_arm(baseline, advantage):
    preferences = after(Gradient(3, 0.5, baseline), (0, 0), (1, 6)).values[0]
    assert preferences == approx(0.5 * advantage * np.array([-1, 2, -1]) / 3)


@pytest.mark.parametrize(("baseline", "moved"), [("earlier_rewards", 0), ("earlier_rewards_from_zero", 1)])
def test_the_first_step_has_no_earlier_reward(baseline, moved):
    assert after(Gradient(2, 0.5, baseline), (0, 4)).values[0, 0] == approx(moved)


@pytest.mark.parametrize("name", LEARNERS)
def test_all_states_at_once_learn_as_each_does_alone(name):
    rng, at_once, one_by_one = np.random.default_rng(0), LEARNERS[name](4), LEARNERS[name](4)
    for _ in range(25):
        actions, rewards = rng.integers(3, size=4), rng.normal(size=4)
        at_once.update_all(actions, rewards)
        for state in range(4):
            one_by_one.update(Step(state, actions[state], rewards[state], state))
    np.testing.assert_allclose(at_once.all_action_values(), one_by_one.all_action_values())


@pytest.mark.parametrize("name", LEARNERS)
def test_actions_follow_the_policy(name):
    learner, choices = after(LEARNERS[name](1), (0, 1), (1, 1), (2, -1)), 20_000
    met = situations(learner, 3, choices)
    shares = np.bincount(learner.behaviour.act(met, np.random.default_rng(0)), minlength=3) / choices
    assert shares == approx(learner.behaviour.policy(met).probabilities[0], abs=0.02)


def test_each_state_learns_from_its_own_rewards():
    learner = BanditLearner(2, EpsilonGreedy(), initial=9, states=3)
    for state, arm, reward in (0, 0, 1), (1, 0, 5), (0, 0, 3), (1, 1, 7):
        learner.update(Step(state, arm, reward, 0))
    assert learner.values.tolist() == [[2, 9], [5, 7], [9, 9]]


@pytest.mark.parametrize("name", ["optimistic", "constant step", "unbiased"])
def test_the_shortcut_gives_what_the_learner_knew_before_each_step(name):
    rng, quick, plain = np.random.default_rng(0), LEARNERS[name](1), LEARNERS[name](1)
    trace = Trace.of([RecordedEpisode([0] * 40, rng.integers(3, size=40).tolist(), rng.normal(size=40).tolist(), 0)])
    for known, step in zip(quick.replay_values(trace), trace.steps, strict=True):
        assert known.tolist() == plain.values[0].tolist()
        plain.update(step)
    assert quick.values.tolist() == plain.values.tolist()
