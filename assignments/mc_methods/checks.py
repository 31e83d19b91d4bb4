"""Prediction has one test. Control has one each for its values, its choices and its policy. The student chooses ε."""

from dataclasses import replace
from typing import Any

import numpy as np
from cards import HANDS, SHAPE, Cards

from _loops.old_gym_functions import FEWEST_EPISODES, MANY_EPISODES, play_old_gym
from grader.api import (
    Diagnosis,
    EpisodicAudit,
    EpisodicRun,
    Failure,
    FaultyLine,
    FreeEpsilon,
    Test,
    Wrong,
    check,
    expect_episodes,
    odd_value,
    show,
    watch,
)
from reference.changes import Change, named
from reference.mistakes.averaging import average_mistakes, step_size_mistakes
from reference.mistakes.choosing import greedy_mistakes
from reference.mistakes.returns import return_mistakes, rewarded
from reference.mistakes.words import VALUES
from reference.monte_carlo import MonteCarloControl

WORDS = replace(VALUES, prefix="")


def learner(run: EpisodicRun) -> MonteCarloControl:
    return MonteCarloControl(SHAPE, 2, 0.0, run.flags.get("gamma", 1.0), step_size=run.flags.get("alpha", 0.0))


# Code may count on Blackjack paying only at the end. But it takes a reward on every step to tell mistakes apart.
PREDICTION = EpisodicAudit(
    learner,
    return_mistakes(WORDS) + average_mistakes(WORDS),
    confirm_values=lambda test, mistake, failed: [predict(test, Cards(8, short), gamma=0.713)],
)
CONTROL = EpisodicAudit(
    learner,
    return_mistakes(WORDS) + step_size_mistakes(WORDS),
    named(greedy_mistakes(), "picks_the_worst_action"),
    readings=[Change(), rewarded(lambda rewards: [0.0] * (len(rewards) - 1) + rewards[-1:])],
    confirm_values=lambda test, mistake, failed: [control(test, Cards(12, short), alpha=0.313, gamma=0.713)],
    free=[FreeEpsilon()],
)


def mostly_stick(env: Any) -> list[Any]:
    """It never hits against an ace, so some actions stay untried."""
    steps, done = [], False
    env.reset()  # it may have either of Gym's interfaces
    while not done:
        state = env.s
        action = int(state[1] > 1 and np.random.random() < 0.4)
        _, reward, done, *_ = env.step(action)
        steps.append((state, action, reward))
    return steps


def short(episode: int) -> int:
    return 1 + episode % 5


def short_games(states: int) -> Cards:
    return Cards(states, short, pays_at_the_end=True)


def predict(test: Test, env: Cards, episodes: int = FEWEST_EPISODES, **gamma: float) -> EpisodicRun:
    return play_old_gym(test, "mc_prediction_q", env, episodes, {"generate_episode": mostly_stick, **gamma})


def control(test: Test, env: Cards, episodes: int = FEWEST_EPISODES, **arguments: float) -> EpisodicRun:
    return play_old_gym(test, "mc_control", env, episodes, arguments, table_at=1)


@check
def prediction(test: Test) -> None:
    """mc_prediction_q averages the returns of each state and action."""
    runs = [
        predict(test, short_games(8), gamma=odd_value(test, 0.55, 0.85)),
        predict(test, short_games(len(HANDS)), 200),
        predict(test, short_games(4), gamma=0.0),
    ]
    expect_episodes(*runs)
    if any(step.action and step.state[1] == 1 for run in runs for step in run.trace.steps):
        raise Wrong("Your episodes follow another policy than the given one. Get each from generate_episode(env).")
    PREDICTION.values(test, *runs)


@check
def control_values(test: Test) -> None:
    """mc_control moves each value towards its returns."""
    runs = [
        control(test, short_games(12), alpha=odd_value(test, 0.15, 0.45), gamma=odd_value(test, 0.55, 0.85)),
        control(test, short_games(len(HANDS)), 200, alpha=0.023),
        control(test, short_games(30), alpha=1.0, gamma=0.0),
    ]
    expect_episodes(*runs)
    CONTROL.values(test, *runs)


@check
def control_policy(test: Test) -> None:
    """mc_control returns the best action of each state."""
    run = control(test, Cards(60, short, noise=3), alpha=0.7, gamma=0.9)
    policy = run.result[0]
    with run.shown_on_failure():
        if not isinstance(policy, dict):
            raise Wrong(f"The policy should be a dictionary from states to actions, but it is {show(policy)}.")
        # By the student's own Q, so that wrong values cost only their own test.
        table = run.table((*SHAPE, 2))
        for state in dict.fromkeys(run.trace.states):
            values = table[state]
            best = np.flatnonzero(~(values < values.max() - 1e-6)).tolist()
            if state not in policy:
                raise Wrong(f"The policy has no action for the state {state}, which you visited.")
            if not isinstance(policy[state], int | float) or policy[state] not in best:
                wrong = Wrong(
                    f"In the state {state} the policy gives {show(policy[state])}, but your Q is {show(values)}."
                )
                wrong.locate = locate_policy
                raise wrong


def locate_policy(test: Test) -> FaultyLine | None:
    _, recording = watch(test, lambda: control(test, Cards(4, lambda episode: 1), alpha=0.7, gamma=0.9))
    return recording.blame_result("This line makes the policy that you return.")


@check
def control_choices(test: Test) -> None:
    """mc_control acts ε-greedily."""
    for long_episodes in (10, FEWEST_EPISODES):
        run = play_for_choices(test, FEWEST_EPISODES, long=range(long_episodes + 1), otherwise=12)
        CONTROL.choices(test, run)
        if explores_both_ways(test, run):
            break
    # A schedule that is made for 500,000 episodes is still all but random, so its greedy step has not shown yet.
    if share_of_worse_actions(run) > 0.45 and has_time_for(test, 12_000):
        CONTROL.choices(test, play_for_choices(test, 12_000, long=range(11_960, 12_001), otherwise=1))


def play_for_choices(test: Test, episodes: int, long: range, otherwise: int) -> EpisodicRun:
    """The episodes in `long` go through every state, unless the code counts on short ones."""

    def length(episode: int) -> int:
        return len(HANDS) if episode in long else otherwise

    try:
        return control(test, Cards(len(HANDS), length, noise=0.2), episodes, alpha=0.3, gamma=0.2)
    except Failure as failure:
        if failure.verdict != "crashed":
            raise
    return control(test, Cards(20, short, noise=0.2), max(episodes, MANY_EPISODES), alpha=0.3, gamma=0.2)


def has_time_for(test: Test, episodes: int) -> bool:
    """Code that goes through its whole table after every episode may not."""
    before = test.student.time_used()[0]
    pilot = play_for_choices(test, 300, long=range(2), otherwise=1)
    after = test.student.time_used()[0]
    return after + (after - before) * episodes / len(pilot.episodes) < test.limits.cpu_seconds / 3


def share_of_worse_actions(run: EpisodicRun) -> float:
    greedy = CONTROL.policy(run).greedy
    was_worse = ~greedy[np.arange(len(greedy)), run.trace.actions]
    return float(was_worse.sum() / max((greedy.sum(axis=1) == 1).sum(), 1))


def explores_both_ways(test: Test, run: EpisodicRun) -> bool:
    """Raises `Wrong` if exploring favours one action. Returns False if a longer run is needed to tell.

    With two actions, that shows only in the rate, which is free. But take two neighbouring steps with different best
    actions, of which just one explored. The states come in a random order, so under any schedule either is as likely.
    """
    model, explored_to = learner(run), np.zeros(2, int)
    for episode in run.episodes:
        values = np.array([model.values[state] for state in episode.states])
        pairs = len(values) // 2 * 2
        lead = (values[:, 1] - values[:, 0])[:pairs].reshape(-1, 2)
        actions = np.array(episode.actions)[:pairs].reshape(-1, 2)
        usable = (lead.min(axis=1) < -1e-3) & (lead.max(axis=1) > 1e-3) & (actions[:, 0] == actions[:, 1])
        explored_to += np.bincount(actions[usable, 0], minlength=2)
        model.update(episode)
    # The log of a likelihood ratio: against 1 in 3, which leaves room for an ε that depends on the state, 1 in 50.
    seldom, often = sorted(explored_to.tolist())
    evidence = seldom * np.log(0.02 * 3) + often * np.log(0.98 * 1.5)
    if evidence > -np.log(test.spend() / 2):
        action = int(explored_to.argmin())
        with run.shown_on_failure():
            raise Wrong(
                f"When exploring, you chose action {action} in {seldom} of {seldom + often} cases; "
                "for a correct solution that is about half.",
                Diagnosis(
                    f"never_explores_{'last' if action else 'first'}_action",
                    "Your exploring leaves out one of the two actions. np.random.randint(2) gives 0 or 1.",
                ),
            )
    return bool(evidence < -1)
