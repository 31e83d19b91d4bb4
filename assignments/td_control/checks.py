"""Each function has a test of its updates and one of its choices. The student chooses ε."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any

import numpy as np
from maze import ACTIONS, GOAL, START, STATES, Maze

from _loops.old_gym_functions import FEWEST_EPISODES, play_old_gym
from grader.api import (
    EpisodicAudit,
    EpisodicRun,
    EpsilonProbe,
    Failure,
    FreeEpsilon,
    Test,
    check,
    expect_episodes,
    odd_value,
)
from reference.arrays import Bools
from reference.changes import Change, learning_with, named, skipping
from reference.mistakes import words
from reference.mistakes.choosing import epsilon_greedy_mistakes
from reference.mistakes.temporal_difference import one_step_mistakes
from reference.temporal_difference import ExpectedSarsa, QLearning, Sarsa

LEARNERS: dict[str, Any] = {"sarsa": Sarsa, "q_learning": QLearning, "expected_sarsa": ExpectedSarsa}
FUNCTIONS = {name: name for name in LEARNERS}
PILOT_STATES = 300
LONGEST_PROBE = 300  # episodes
GIVE_UP_AFTER = 20  # steps
# Exploring only the other actions, at any rate, is the same as ε-greedy with 4/3 of that rate.
ANY_EPSILON = FreeEpsilon(highest=ACTIONS / (ACTIONS - 1))

VALUE_MISTAKES = one_step_mistakes(replace(words.VALUES, prefix=""))
CHOICE_MISTAKES = named(
    epsilon_greedy_mistakes(),
    "picks_the_worst_action",
    "never_explores_last_action",
    "never_explores_first_action",
    "rounds_a_uniform_number",
)


def where_it_gives_up(run: EpisodicRun) -> Bools:
    """The cut steps, and the last step of an episode that ends just as the code would have given it up."""
    trace = run.trace
    return trace.is_last & np.isin(trace.step_numbers, trace.step_numbers[trace.truncated])


# Where code gives up an episode, it may bootstrap, take that step for the end, or leave before its update.
AT_A_CUT = (
    Change(),
    learning_with(cut_is_end=True),
    skipping(lambda run: run.trace.truncated),
    skipping(where_it_gives_up),
)


def audit_of(name: str, *runs: EpisodicRun) -> EpisodicAudit:
    def learner(run: EpisodicRun) -> Any:
        states = int(run.env.observation_space.n)
        return LEARNERS[name](states, ACTIONS, step_size=run.flags["alpha"], gamma=run.flags.get("gamma", 1.0))

    readings = AT_A_CUT if any(run.trace.truncated.any() for run in runs) else [Change()]
    return EpisodicAudit(learner, VALUE_MISTAKES, CHOICE_MISTAKES, readings, free=[ANY_EPSILON])


def play(test: Test, name: str, env: Any, episodes: int = FEWEST_EPISODES, **arguments: float) -> EpisodicRun:
    return play_old_gym(test, name, env, episodes, arguments, give_up_after=GIVE_UP_AFTER)


def long_at_first(episode: int) -> int:
    """Many schedules explore only in the first episodes. Those past the usual number are for code that seldom does."""
    return 250 // episode + 25 if episode <= FEWEST_EPISODES else 60


def probe_with(states: int) -> EpsilonProbe:
    return EpsilonProbe(states, ACTIONS, long_at_first, hubs=range(START, START + ACTIONS), terminal=GOAL)


def states_for(episodes: int) -> int:
    return STATES + sum(long_at_first(episode) // 2 for episode in range(1, episodes + 1))


def play_probe(test: Test, name: str) -> EpisodicRun:
    """More states show more updates' ε. But some code counts on 48, and some goes through them all on every step."""
    arguments: dict[str, Any] = {"alpha": odd_value(test, 0.55, 0.75), "gamma": odd_value(test, 0.81, 0.94)}

    def play_with(states: int, episodes: int = FEWEST_EPISODES) -> tuple[EpisodicRun, float]:
        """The run, and the most states that there is time for, if the time grows with their square."""
        before = test.student.time_used()[0]
        run = play(test, name, probe_with(states), episodes, **arguments)
        seconds = max(test.student.time_used()[0] - before, 0.001)
        return replace(run, again=None), states * (test.limits.cpu_seconds / 2 / seconds) ** 0.5

    try:
        run, most_states = play_with(PILOT_STATES)
    except Failure as failure:
        if failure.verdict != "crashed":
            raise
        return play_with(STATES)[0]
    if isinstance(run.returned, Sized) and len(run.returned) <= STATES:
        return play_with(STATES)[0]
    if most_states >= states_for(FEWEST_EPISODES):
        run, most_states = play_with(states_for(FEWEST_EPISODES))
    if most_states >= states_for(LONGEST_PROBE):
        run = replace(run, again=lambda episodes: play_with(states_for(LONGEST_PROBE), LONGEST_PROBE)[0])
    return run


@check(cases=FUNCTIONS)
def updates(test: Test, name: str) -> None:
    """Learns the right values."""
    alpha, gamma = odd_value(test, 0.15, 0.45), odd_value(test, 0.6, 0.85)
    runs = [
        play(test, name, Maze(6, lambda episode: 1 + episode % 7), alpha=alpha, gamma=gamma),
        # Equal rewards leave several actions tied for the best, at values other than 0.
        play(test, name, Maze(40, lambda episode: 1 + episode % 5, noise=0), alpha=1.0),
        play(test, name, Maze(9, lambda episode: 2, mean=3), 200, alpha=0.6, gamma=0.0),
    ]
    if name == "expected_sarsa":
        runs.append(play_probe(test, name))
    else:
        # A small step size forgets nothing, so a slip on a rare exploring step still shows at the end.
        runs.append(play(test, name, Maze(30, lambda episode: GIVE_UP_AFTER - 1), alpha=0.04, gamma=0.97))
    expect_episodes(*runs)
    audit_of(name, *runs).values(test, *runs)


@check(cases=FUNCTIONS)
def choices(test: Test, name: str) -> None:
    """Acts ε-greedily."""
    # Without loops, it does not matter whether the next action is chosen before the update or after it.
    maze = Maze(8, long_at_first, lead=1, noise=0.3, loops=False)
    # At gamma = 0, Expected Sarsa's values do not depend on ε, so every choice can be judged.
    runs = [play(test, name, maze, alpha=0.3, gamma=0.0 if name == "expected_sarsa" else 0.5)]
    if name == "expected_sarsa":
        runs.append(play_probe(test, name))
    for run in runs:
        audit_of(name, run).choices(test, run)
