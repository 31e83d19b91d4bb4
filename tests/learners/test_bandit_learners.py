"""The reference's bandit learners, against the course's published outputs and cases small enough for paper."""

import math

import numpy as np
import pytest
from pytest import approx

from reference import bandits
from reference.contextual import learnt_by_state, replay_by_state
from reference.testbed import simulate

LEARNERS = [
    bandits.UniformlyRandom(arms=3),
    bandits.EpsilonGreedy(arms=3, epsilon=0.3, initial=1),
    bandits.EpsilonGreedy(arms=3, epsilon=0.3, step_size=0.2),
    bandits.DecayingEpsilonGreedy(arms=3, epsilon=0.9, decay=0.9, floor=0.2),
    bandits.UnbiasedEpsilonGreedy(arms=3, epsilon=0.3, step_size=0.2, initial=4),
    bandits.Softmax(arms=3, temperature=0.7),
    bandits.UpperConfidenceBound(arms=3, c=2),
    *(bandits.Gradient(arms=3, step_size=0.3, baseline=name) for name in bandits.Baseline.__args__),
]


def after(learner, *pulls):
    """What the learner knows after these pairs of an arm and its reward."""
    knowledge = learner.start(1)
    for arm, reward in pulls:
        learner.update(knowledge, np.array([arm]), np.array([float(reward)]))
    return knowledge


def chances(learner, *pulls):
    return learner.policy(after(learner, *pulls)).probabilities[0]


@pytest.mark.parametrize(
    ("alpha", "epsilon", "initial", "output"),
    [(0, 0.1, 0, "1.39 0.08"), (0, 0, 1, "1.48 0.22"), (0.15, 0.1, 0, "1.37 0.09"), (0.15, 0, 1, "1.52 0.04")],
)
def test_published_outputs(alpha, epsilon, initial, output):
    learner = bandits.EpsilonGreedy(arms=10, step_size=alpha, epsilon=epsilon, initial=initial)
    env, agent = np.random.RandomState(42), np.random.RandomState(42)
    values, means = env.normal(size=10), []
    for _ in range(100):
        knowledge = learner.start(1)
        for _ in range(1000):
            arm = knowledge.values.argmax() if env.uniform() >= epsilon else agent.randint(10)
            learner.update(knowledge, np.array([arm]), env.normal(values[arm]))
        means.append(knowledge.earned[0] / 1000)
    assert f"{np.mean(means):.2f} {np.std(means):.2f}" == output


@pytest.mark.parametrize(
    ("learner", "estimate"),
    [
        (bandits.EpsilonGreedy(arms=2, initial=8), 3),
        (bandits.EpsilonGreedy(arms=2, initial=8, step_size=0.5), 8 / 4 + 2 / 4 + 4 / 2),
        (bandits.UnbiasedEpsilonGreedy(arms=2, initial=8, step_size=0.5), (2 / 4 + 4 / 2) / (1 / 4 + 1 / 2)),
    ],
)
def test_the_estimate_after_two_rewards(learner, estimate):
    assert after(learner, (0, 2), (0, 4)).values[0] == approx([estimate, 8])


def test_epsilon_greedy_explores_the_best_arm_too():
    assert chances(bandits.EpsilonGreedy(arms=4, epsilon=0.2), (2, 1)) == approx([0.05, 0.05, 0.85, 0.05])
    assert chances(bandits.EpsilonGreedy(arms=3, epsilon=0.3), (2, -1)) == approx([0.45, 0.45, 0.1])
    assert chances(bandits.UniformlyRandom(arms=4), (2, 1)) == approx([0.25] * 4)


def test_epsilon_decays_to_its_floor():
    learner = bandits.DecayingEpsilonGreedy(arms=2, epsilon=0.8, decay=0.5, floor=0.15)
    assert [2 * chances(learner, *[(0, 1)] * steps)[1] for steps in (1, 2, 3, 4)] == approx([0.4, 0.2, 0.15, 0.15])


def test_softmax_divides_by_the_temperature():
    assert chances(bandits.Softmax(arms=2, temperature=2), (1, 2 * math.log(3))) == approx([0.25, 0.75])
    assert chances(bandits.Softmax(arms=2, temperature=1e-6), (1, 1000)) == approx([0, 1])


def test_ucb_tries_every_arm_and_then_follows_the_bound():
    learner = bandits.UpperConfidenceBound(arms=2, c=2)
    assert chances(learner, (0, 100)) == approx([0, 1])
    pulls = (0, 1), (1, 0.5), (0, 1)
    bounds = [1 + 2 * math.sqrt(math.log(4) / 2), 0.5 + 2 * math.sqrt(math.log(4))]
    assert learner.bounds(after(learner, *pulls))[0] == approx(bounds)
    assert chances(learner, *pulls) == approx([0, 1])


@pytest.mark.parametrize(
    ("baseline", "advantage"),
    [("none", 6), ("all_rewards", 3), ("earlier_rewards", 6), ("earlier_rewards_from_zero", 6)],
)
def test_a_gradient_step_moves_every_arm(baseline, advantage):
    preferences = after(bandits.Gradient(arms=3, step_size=0.5, baseline=baseline), (0, 0), (1, 6)).values[0]
    assert preferences == approx(0.5 * advantage * np.array([-1, 2, -1]) / 3)


@pytest.mark.parametrize(("baseline", "moved"), [("earlier_rewards", 0), ("earlier_rewards_from_zero", 1)])
def test_the_first_step_has_no_earlier_reward(baseline, moved):
    assert after(bandits.Gradient(arms=2, step_size=0.5, baseline=baseline), (0, 4)).values[0, 0] == approx(moved)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_replay_knows_what_the_learner_knew(learner):
    rng = np.random.default_rng(0)
    (actions,), (rewards,) = simulate(learner, lambda step, arms: rng.normal(arms), 1, 25, rng)
    replay, pulls = learner.replay(actions, rewards), list(zip(actions, rewards, strict=True))
    for step in range(25):
        for name, rows in vars(after(learner, *pulls[:step])).items():
            assert getattr(replay, name)[step] == approx(rows[0])


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_actions_follow_the_policy(learner):
    runs = 20_000
    knowledge = after(learner, (0, 1), (1, 1), (2, -1)).rows(np.zeros(runs, int))
    shares = np.bincount(learner.act(knowledge, np.random.default_rng(0)), minlength=3) / runs
    assert shares == approx(learner.policy(knowledge).probabilities[0], abs=0.02)


def test_each_state_learns_from_its_own_rewards():
    learner = bandits.EpsilonGreedy(arms=2, initial=9)
    experience = np.array([0, 1, 0, 1]), np.array([0, 0, 0, 1]), np.array([1.0, 5, 3, 7])
    assert replay_by_state(learner, *experience).values.tolist() == [[9, 9], [9, 9], [1, 9], [5, 9]]
    assert learnt_by_state(learner, 3, *experience).tolist() == [[2, 9], [5, 7], [9, 9]]
