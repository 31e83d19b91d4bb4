import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from reference.environments.random_mdp import RandomMDP
from reference.mdp import FiniteMDP, action_values, state_values
from reference.monte_carlo import ExploringStarts, MonteCarloControl, MonteCarloPrediction
from reference.policies import epsilon_greedy
from reference.trace import RecordedEpisode

LOOP = RecordedEpisode(
    states=[0, 1, 0], actions=[1, 0, 1], rewards=[1.0, 2.0, 4.0]
)  # at γ = 0.5, returns of 3, 4 and 4


def exact(env):
    return FiniteMDP(env.transitions, env.rewards, terminal=(len(env.starts) - 1,))


def play(env, act):
    episode, state, terminated = RecordedEpisode(), env.reset()[0], False
    while not terminated:
        episode.states.append(state)
        episode.actions.append(act(state))
        state, reward, terminated, _, _ = env.step(episode.actions[-1])
        episode.rewards.append(reward)
    return episode


@pytest.mark.parametrize(("first_visit", "value", "count"), [(True, 3, 1), (False, 3.5, 2)])
def test_visits_on_paper(first_visit, value, count):
    prediction, control = MonteCarloPrediction(3, 0.5, first_visit), MonteCarloControl(2, 2, 0.1, 0.5, first_visit)
    prediction.update(LOOP)
    control.update(LOOP)
    assert prediction.values.tolist() == [value, 4, 0]
    assert control.values.tolist() == [[0, value], [4, 0]]
    assert prediction.counts[0] == control.counts[0, 1] == count


def test_many_samples_at_once_equal_one_at_a_time():
    rng = np.random.default_rng(0)
    one, many = ExploringStarts((4, 3), 2), ExploringStarts((4, 3), 2)
    for _ in range(3):
        entries, returns = rng.integers([4, 3, 2], size=(20, 3)), rng.normal(size=20)
        many.update_many(entries, returns)
        for (*state, action), following in zip(entries.tolist(), returns, strict=True):
            one.update(RecordedEpisode([tuple(state)], [action], [following]))
    np.testing.assert_allclose(many.values, one.values)
    np.testing.assert_array_equal(many.counts, one.counts)


@pytest.mark.parametrize(("acyclic", "gamma"), [(False, 0.8), (True, 1.0)])
def test_prediction_agrees_with_exact_values(acyclic, gamma):
    env, policy = RandomMDP(1, states=5, ending=0.3, acyclic=acyclic), np.array([0, 2, 1, 1, 0])
    env.reset(seed=2)
    learners = [MonteCarloPrediction(5, gamma, first_visit) for first_visit in (True, False)]
    for _ in range(8000):
        episode = play(env, policy.__getitem__)
        for learner in learners:
            learner.update(episode)
    truth = state_values(exact(env), policy, gamma)
    assert np.ptp(truth) > 0.5
    for learner in learners:
        np.testing.assert_allclose(learner.values, truth, atol=0.1)


def test_control_finds_the_best_soft_policy_and_its_values():
    env, rng, epsilon, gamma = RandomMDP(3, states=4, actions=2, ending=0.3), np.random.default_rng(4), 0.5, 0.7
    env.reset(seed=5)
    learner = MonteCarloControl(4, 2, epsilon, gamma)
    for _ in range(8000):
        second = epsilon_greedy(learner.values, epsilon).probabilities[:, 1]
        learner.update(play(env, lambda state, second=second: int(rng.random() < second[state])))
    truth = np.zeros((4, 2))
    for _ in range(10):
        truth = action_values(exact(env), epsilon_greedy(truth, epsilon).probabilities, gamma)
    np.testing.assert_allclose(learner.values, truth, atol=0.12)
    np.testing.assert_array_equal(learner.values.argmax(axis=1), truth.argmax(axis=1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings", [{}, {"acyclic": True, "ending": 0}, {"states": 2, "acyclic": True}, {"ending": 1}]
)
def test_random_mdps_are_gymnasium_environments(settings):
    env = RandomMDP(0, **settings)
    check_env(env, skip_render_check=True)
    np.testing.assert_allclose(env.transitions.sum(axis=-1), 1)
    assert env.starts[:-1].sum() == pytest.approx(1)


def test_an_acyclic_mdp_repeats_no_state_and_no_reward():
    env = RandomMDP(0, states=9, acyclic=True, ending=0)
    env.reset(seed=0)
    for _ in range(50):
        episode = play(env, lambda state: 1)
        assert len(set(episode.states)) == len(set(episode.rewards)) == len(episode.states) >= 4


@pytest.mark.parametrize("settings", [{"states": 1}, {"actions": 0}, {"ending": 1.5}])
def test_impossible_mdps_are_refused(settings):
    with pytest.raises(ValueError, match="at least two states"):
        RandomMDP(0, **settings)
