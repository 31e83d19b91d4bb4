"""The temporal-difference learners, on paper, against the course's published lines, and on the book's cliff."""

import gymnasium
import numpy as np
import pytest
from pytest import approx

from reference.figures import cliff_walking
from reference.lambda_returns import TruncatedLambdaReturn
from reference.temporal_difference import ExpectedSarsa, QLearning, Sarsa, TreeBackup
from reference.trace import Step

SETTINGS = {"step_size": 0.1, "gamma": 0.99, "epsilon": 0.1, "cut_is_end": True}


def taxi(seed):
    """Whichever version is installed: with its default options, v4 is v3. Seeded as the course's wrapper does."""
    env = gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi-")))
    gymnasium.Env.reset(env.unwrapped, seed=seed)
    env.action_space.seed(seed)
    return env


def line_of(returns):
    return f"{np.mean(returns):.2f} ±{np.std(returns):.2f}"


def play(env, learner, episodes, seed):
    """The course's loop. Returns the line that it prints last."""
    generator, returns = np.random.RandomState(seed), []
    early = getattr(learner, "chooses_early", False)

    def choose(state):
        explore = generator.uniform() < learner.epsilon
        return env.action_space.sample() if explore else learner.greedy_action(state)

    for _ in range(episodes):
        state, next_action, over = env.reset()[0], None, False
        returns.append(0)
        while not over:
            action = choose(state) if next_action is None else next_action
            next_state, reward, terminated, truncated, _ = env.step(action)
            over = terminated or truncated
            next_action = choose(next_state) if early and not over else None
            learner.update(Step(state, action, reward, next_state, terminated, truncated, next_action))
            state = next_state
            returns[-1] += reward
    return line_of(returns)


COLUMNS = [(1, False), (1, True), (4, False), (4, True)]
PUBLISHED = {
    Sarsa: ["-652.70 ±37.77", "-632.90 ±126.41", "-715.70 ±156.56", "-649.10 ±171.73"],
    ExpectedSarsa: ["-641.90 ±122.11", "-633.80 ±63.61", "-713.90 ±107.05", "-648.20 ±107.08"],
    TreeBackup: ["-641.90 ±122.11", "-633.80 ±63.61", "-663.50 ±111.78", "-708.50 ±125.63"],
}
PUBLISHED_TRACES = ["-196.80 ±25.96", "-189.16 ±46.74", "-165.45 ±78.01", "-159.09 ±83.40"]


@pytest.mark.parametrize("method", PUBLISHED)
def test_action_value_methods_give_the_published_lines(method):
    learners = [method(500, 6, n=n, off_policy=off_policy, **SETTINGS) for n, off_policy in COLUMNS]
    assert [play(taxi(47), learner, 10, 47) for learner in learners] == PUBLISHED[method]


def test_q_learning_gives_the_line_of_off_policy_expected_sarsa():
    assert play(taxi(47), QLearning(500, 6, **SETTINGS), 10, 47) == PUBLISHED[ExpectedSarsa][1]


def play_greedily(env, learner, episodes):
    """The line of greedy episodes. They follow the table `P`, since 200,000 calls of `step` take seconds."""
    taxi, returns = env.unwrapped, []
    moves = [taxi.P[state][learner.greedy_action(state)][0] for state in taxi.P]
    for _ in range(episodes):
        state, rewards, terminated = env.reset()[0], [], False
        while not terminated and len(rewards) < 200:
            _, state, reward, terminated = moves[state]
            rewards.append(reward)
        taxi.np_random.random(len(rewards))  # each `step` would have drawn one
        returns.append(sum(rewards))
    return line_of(returns)


@pytest.mark.parametrize(("column", "line"), list(zip(COLUMNS, PUBLISHED_TRACES, strict=True)))
def test_lambda_returns_give_the_published_lines(column, line):
    (n, off_policy), env = column, taxi(42)
    learner = TruncatedLambdaReturn(env.unwrapped.P, n=n, target_epsilon=0.1 / 3 if off_policy else None, **SETTINGS)
    play(env, learner, 50, 42)
    assert play_greedily(taxi(42), learner, 1000) == line


@pytest.mark.parametrize(("method", "following"), [(Sarsa, 2), (ExpectedSarsa, 5.2), (QLearning, 6), (TreeBackup, 5.2)])
@pytest.mark.parametrize(("terminated", "truncated"), [(False, False), (True, False), (False, True)])
def test_one_step_on_paper(method, following, terminated, truncated):
    learner = method(2, 2, step_size=0.5, gamma=0.9, epsilon=0.4)
    learner.values[:] = [[1, 0], [2, 6]]
    learner.update(Step(0, 0, 3.0, 1, terminated, truncated, 0))
    assert learner.values[0, 0] == approx(1 + 0.5 * (3 + 0.9 * following * (not terminated) - 1))


@pytest.mark.parametrize(("clip", "ratio"), [(None, 1.2), (1.1, 1.1)])
def test_lambda_and_clipping_on_paper(clip, ratio):
    model = {
        0: {0: [(1.0, 1, 2, False)], 1: [(1.0, 0, -9, False)]},
        1: {0: [(1.0, 1, 4, True)], 1: [(1.0, 0, -9, False)]},
    }
    learner = TruncatedLambdaReturn(
        model, step_size=0.5, gamma=0.9, epsilon=0.5, n=2, trace_lambda=0.3, target_epsilon=0.2, clip=clip
    )
    learner.update(Step(0, 0, 2.0, 1, False, False, 0))
    learner.update(Step(1, 0, 4.0, 1, True, False, None))
    assert learner.values == approx([0.5 * (ratio * 2 + 0.9 * 0.3 * ratio**2 * 4), 0.5 * ratio * 4])


def test_on_the_cliff_q_learning_finds_the_shortest_path_and_sarsa_earns_more():
    rng = np.random.default_rng(0)
    sarsa, q_learning = ([cliff_walking.train(method, rng) for _ in range(3)] for method in (Sarsa, QLearning))
    assert np.mean([sums[200:] for _, sums in sarsa]) == approx(-27, abs=7)
    assert np.mean([sums[200:] for _, sums in q_learning]) == approx(-50, abs=8)
    assert [learner.values[cliff_walking.START].max() for learner, _ in q_learning] == approx([-13] * 3)
