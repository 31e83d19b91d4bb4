"""Each of the first six tests is set up so that one skill decides it. The last two mix them all."""

from typing import Any

from gymnasium.wrappers import TimeLimit

from grader.api import (
    EPSILON_GREEDY_MISTAKES,
    EpisodicAudit,
    EpisodicRun,
    RandomMDP,
    Test,
    check,
    expect_episodes,
    odd_value,
    play_episodes,
)
from reference.mistakes.returns import control_mistakes
from reference.monte_carlo import MonteCarloControl


def play(
    test: Test, episodes: int, *, epsilon: float = 0.5, gamma: float = 1, limit: int | None = None, **problem: Any
) -> EpisodicRun:
    mdp = RandomMDP(test.seed(64), **problem)
    env = TimeLimit(mdp, limit) if limit else mdp
    return play_episodes(test, env, {"episodes": episodes, "epsilon": epsilon, "gamma": gamma})


def learner(run: EpisodicRun) -> MonteCarloControl:
    env: Any = run.env
    return MonteCarloControl(
        int(env.observation_space.n), int(env.action_space.n), run.flags["epsilon"], run.flags["gamma"]
    )


AUDIT = EpisodicAudit(
    learner,
    control_mistakes(),
    EPSILON_GREEDY_MISTAKES,
    confirm_values=lambda test, mistake, failed: [play(test, 12, gamma=0.933, states=4)],
    confirm_choices=lambda test, mistake, failed: [
        play(test, 12, epsilon=0, mean=-2),
        *(play(test, 50, epsilon=epsilon, ending=0.08, mean=-0.5) for epsilon in (0.23, 0.67)),
        play(test, 60, epsilon=0.91, states=3, actions=12, ending=0, limit=40),
    ],
)


@check
def returns(test: Test) -> None:
    """Computes the discounted return of every step."""
    # One episode, which visits no state twice: Q is its returns.
    gammas = odd_value(test, 0.6, 0.8), odd_value(test, 0.3, 0.5), 1
    AUDIT.values(test, *(play(test, 1, gamma=gamma, states=9, acyclic=True, ending=0) for gamma in gammas))


@check
def averaging(test: Test) -> None:
    """Averages the returns of each state and action."""
    # Episodes of one step, whose return is their reward.
    AUDIT.values(test, play(test, 40, states=4, ending=1, noise=1))


@check
def every_visit(test: Test) -> None:
    """Learns from every visit, also from repeated ones."""
    few = play(test, 10, states=3, actions=2)
    # One state and two actions: a pair gets more visits than a byte can count.
    many = play(test, 12, gamma=0.6, states=2, actions=2, ending=0, limit=45, epsilon=0.2)
    AUDIT.values(test, few, many)


@check
def episode_ends(test: Test) -> None:
    """Plays `episodes` episodes, each until it is terminated or truncated."""
    runs = play(test, 3, acyclic=True), play(test, 25, states=9, acyclic=True, ending=0.1, limit=4)
    expect_episodes(*runs)
    AUDIT.values(test, *runs)


@check
def greedy_actions(test: Test) -> None:
    """Takes the best action when epsilon is 0."""
    # Below 0, an action that is yet to be tried is the best one, so the lead changes often.
    AUDIT.choices(test, play(test, 25, epsilon=0, mean=-2), play(test, 20, epsilon=0, states=12, actions=4))


@check
def exploration(test: Test) -> None:
    """Explores at the rate epsilon, all actions alike."""
    # A step says most about a small error in the rate when ε is near 1 and there are many actions. It says most about
    # the best action's share when there are few.
    often = play(test, 60, epsilon=odd_value(test, 0.93, 0.95), states=3, actions=16, ending=0, limit=27)
    few = play(test, 40, epsilon=odd_value(test, 0.6, 0.68), ending=0.1)
    seldom = play(test, 50, epsilon=odd_value(test, 0.11, 0.14), actions=5)
    AUDIT.choices(test, often, few, seldom)


@check
def all_together(test: Test) -> None:
    """Does it all at once, in any setting."""
    AUDIT.everything(
        test,
        play(test, 30, epsilon=0.3, gamma=0.97, mean=1),
        play(test, 30, epsilon=0, gamma=0.45, mean=-3, limit=7),
        play(test, 8, epsilon=1, gamma=0.85, states=20, actions=2, limit=12),
        play(test, 20, epsilon=0.05, states=2, actions=7, limit=5),
    )


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    runs = [
        play(
            test,
            int(test.rng.integers(15, 40)),
            epsilon=epsilon,
            gamma=odd_value(test, low, 0.99),
            limit=limit,
            states=int(test.rng.integers(3, 12)),
            actions=int(test.rng.integers(2, 6)),
            mean=test.rng.uniform(-2, 1),
        )
        for epsilon, low, limit in ((odd_value(test, 0.05, 0.95), 0.91, None), (0, 0.3, int(test.rng.integers(4, 11))))
    ]
    AUDIT.everything(test, *runs)
