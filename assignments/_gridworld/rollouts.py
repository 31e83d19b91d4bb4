"""Calls a Monte Carlo `main`, checks that the true gridworld could give its steps, and sorts them into rollouts."""

import itertools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from grader.api import Diagnosis, EpisodicRun, Tally, Test, Trace, Wrong, called_with, close, refuting, tally, tampered
from reference.arrays import Floats, Ints
from reference.gridworld import ACTIONS, GRIDWORLD, NEIGHBOURS, REWARDS, STATES, GridWorld
from reference.rollouts import epsilon_soft, exploring_starts

from .answers import ANY_TIE, Answer, action_name, read_answer
from .recorder import sample

_CHANGED_WORLD = Diagnosis("changed_gridworld", "Your GridWorld moves or pays differently from the template's.")
_FIXED_LENGTH = Diagnosis("length_hard_coded", "Your rollouts always have 100 steps. Use args.mc_length.")
_LOST_START = Diagnosis(
    "start_state_overwritten",
    "A rollout starts where the one before it ended. Keep the start state in a variable of its own.",
)


@dataclass(frozen=True)
class Settings:
    gamma: float
    length: int
    rounds: int
    epsilon: float | None = None  # None for exploring starts

    @property
    def rollouts(self) -> int:
        """How many a round has."""
        return STATES * ACTIONS if self.epsilon is None else STATES


class Rollouts(NamedTuple):
    """Each array is (rounds, rollouts, steps), in the order in which they were played."""

    states: Ints
    actions: Ints
    rewards: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class RolloutRun(EpisodicRun):
    """One call of `main`. After the rollouts, the trace has a step in each state for the policy that was returned."""

    settings: Settings
    any_tie: bool
    rollouts: Rollouts

    unit = "rollout"
    experience = "the mean returns of your earlier rounds make"

    @property
    def planned(self) -> int:
        return self.settings.rounds * self.settings.rollouts

    def place(self, row: int) -> dict[str, int]:
        finished_rounds, rollout = divmod(int(self.trace.episode_numbers[row]), self.settings.rollouts)
        return {"Round": finished_rounds + 1, "Rollout": rollout + 1, "Step": self.trace.step_numbers[row] + 1}

    def describe_place(self, row: int) -> str:
        return super().describe_place(row) if row < self.rollouts.states.size else "In the policy that you return"

    def describe_action(self, action: int) -> str:
        return action_name(action)

    def expect_length(self, exactly: bool) -> None:
        """Sorting the steps into rollouts has made sure of it."""


def play_rollouts(test: Test, *calls: Settings) -> list[RolloutRun]:
    """The runs that are left to audit."""
    return [run for settings in calls if (run := _play(test, settings))]


def _play(test: Test, settings: Settings) -> RolloutRun | None:
    """Code may get round `GridWorld.step`, or change what it takes and gives. Such a run needs no audit, and gives
    None, if its answer is the reference's for the same seed. That is how the course itself grades."""
    seed = test.seed()
    flags = {"gamma": settings.gamma, "mc_length": settings.length, "seed": seed, "steps": settings.rounds}
    if settings.epsilon is not None:
        flags["epsilon"] = settings.epsilon
    with called_with(flags):
        returned, log = test.student.run(sample, flags, returns=tuple[Any, Any])
        if not isinstance(log, np.ndarray) or log.shape[1:] != (5,):
            raise tampered("the log of steps is not a table")
        answer = read_answer(returned)
        try:
            steps = _true_steps(log, settings.rounds, test.spend())
            states, actions, next_states = _sorted_into_rollouts(steps, log[:, 4], settings)
        except Wrong:
            if _same_as_reference(answer, settings, seed):
                return None
            raise

    def again(rollouts: int) -> RolloutRun:
        if run := _play(test, replace(settings, rounds=max(rollouts // settings.rollouts, 1))):
            return run
        raise Wrong("The steps of this run could not be recorded.")

    trace = _trace(states, actions, next_states, answer.policy)
    forced = (trace.step_numbers == 0) & (np.arange(len(trace)) < states.size) if settings.epsilon is None else None
    rollouts = Rollouts(states, actions, REWARDS[next_states])
    return RolloutRun(
        flags,
        trace,
        answer,
        None,
        again,
        unjudged=forced,
        settings=settings,
        any_tie=ANY_TIE.of(test),
        rollouts=rollouts,
    )


def _trace(states: Ints, actions: Ints, next_states: Ints, policy: Ints) -> Trace:
    rounds, rollouts, length = states.shape
    numbers = np.append(np.arange(states.size) // length, rounds * rollouts + np.arange(STATES))
    every_state = list(range(STATES))
    return Trace(
        episode_numbers=numbers,
        states=states.ravel().tolist() + every_state,
        actions=np.append(actions, policy),
        rewards=np.append(REWARDS[next_states], np.zeros(STATES)),
        next_states=next_states.ravel().tolist() + every_state,
        terminated=np.zeros(len(numbers), bool),
        truncated=np.diff(numbers, append=-1) != 0,
    )


def _same_as_reference(answer: Answer, settings: Settings, seed: int) -> bool:
    common = GridWorld(seed), settings.gamma, settings.length
    rounds = exploring_starts(*common) if settings.epsilon is None else epsilon_soft(*common, settings.epsilon)
    values, policy = next(itertools.islice(rounds, settings.rounds - 1, None))
    return bool(close(answer.values, values).all()) and np.array_equal(answer.policy, policy)


def _true_steps(log: Floats, rounds: int, false_fail_rate: float) -> Ints:
    """The log's states, actions and next states, as (3, steps)."""
    columns = log[:, [0, 1, 3]]
    in_range = (columns >= 0) & (columns < (STATES, ACTIONS, STATES)) & (columns == np.floor(columns))
    if not (valid := in_range.all(axis=1)).all():
        state, action, next_state = columns[valid.argmin()]
        raise Wrong(
            f"GridWorld.step({state:g}, {action:g}) led to state {next_state:g}, "
            f"but states go from 0 to {STATES - 1} and actions from 0 to {ACTIONS - 1}."
        )
    steps: Ints = columns.T.astype(np.int64)
    states, actions, next_states = steps
    possible = (GRIDWORLD.transitions[states, actions, next_states] > 0) & (log[:, 2] == REWARDS[next_states])
    if not possible.all():
        at = possible.argmin()
        raise Wrong(
            f"In state {states[at]}, {action_name(actions[at])} gave the reward {log[at, 2]:g} and led to state "
            f"{next_states[at]}. That cannot happen in the gridworld.",
            _CHANGED_WORLD,
        )
    tallies = []
    for turns, way in ((0, "as asked"), (1, "a quarter turn clockwise"), (3, "a quarter turn anticlockwise")):
        ends = NEIGHBOURS[states, (actions + turns) % ACTIONS]
        tallies.append(
            tally(f"Your moves went {way}", GRIDWORLD.transitions[states, actions, ends], next_states == ends)
        )
    tallies.append(_repeated_slips(steps, rounds))
    if found := refuting(tallies, false_fail_rate):
        raise Wrong(f"{found} Keep the template's GridWorld, and make only one in a call of `main`.")
    return steps


def _repeated_slips(steps: Ints, rounds: int) -> Tally:
    """A gridworld that is made anew from one seed slips at the same steps of every round."""
    states, actions, next_states = steps
    asked = NEIGHBOURS[states, actions]
    slipped, lag = next_states != asked, max(len(states) // rounds, 1)
    chances = 1 - GRIDWORLD.transitions[states, actions, asked]
    return tally("Moves that had slipped a round earlier slipped", chances[lag:] * slipped[:-lag], slipped[lag:])


def _sorted_into_rollouts(steps: Ints, threads: Floats, settings: Settings) -> Ints:
    """From (3, steps) to (3, rounds, rollouts, steps). Rollouts may run in turn, side by side, or in threads."""
    rounds, rollouts, made = settings.rounds, settings.rollouts, steps.shape[1]
    length, left_over = divmod(made, rounds * rollouts)
    # A length that is off by one goes on to the audit, which can tell an unused last step from a mistake.
    if left_over or abs(length - settings.length) > 1 or not length:
        raise Wrong(
            f"`main` made {made:,} steps with GridWorld.step. {rounds} rounds of {rollouts} rollouts of "
            f"{settings.length} steps make {rounds * rollouts * settings.length:,}.",
            _FIXED_LENGTH if made == rounds * rollouts * 100 else None,
        )
    if len(np.unique(threads)) > 1:
        # Each thread plays whole rollouts. They are put in the order in which they began.
        by_thread = np.argsort(threads, kind="stable").reshape(-1, length)
        steps = steps[:, by_thread[np.argsort(by_thread[:, 0])].ravel()]
    layouts = [
        steps.reshape(3, rounds, -1, length, abreast).swapaxes(-1, -2).reshape(3, rounds, rollouts, length)
        for abreast in range(1, rollouts + 1)
        if rollouts % abreast == 0
    ]
    layout = min(layouts, key=lambda each: np.count_nonzero(each[0, ..., 1:] != each[2, ..., :-1]))
    _check_chains(layout)
    _check_starts(layout, settings)
    return layout


def _check_chains(layout: Ints) -> None:
    states, _, next_states = layout
    if len(breaks := np.argwhere(states[..., 1:] != next_states[..., :-1])):
        turn, rollout, step = breaks[0]
        raise Wrong(
            f"Round {turn + 1}, rollout {rollout + 1}: step {step + 1} led to state "
            f"{next_states[turn, rollout, step]}, but the next starts from state {states[turn, rollout, step + 1]}."
        )


def _check_starts(layout: Ints, settings: Settings) -> None:
    states, actions, next_states = layout
    forced = settings.epsilon is None
    starts = states[..., 0] * ACTIONS + actions[..., 0] if forced else states[..., 0]
    if len(missing := np.argwhere(~(starts[..., None] == np.arange(settings.rollouts)).any(axis=1))):
        turn, start = missing[0]
        wanted = f"{start // ACTIONS} with {action_name(start % ACTIONS)}" if forced else start
        # In the loop over actions, three rollouts in four inherit their start.
        inherited = states[:, 1:, 0] == next_states[:, :-1, -1]
        lost = inherited[:, np.arange(1, settings.rollouts) % ACTIONS > 0].all()
        raise Wrong(f"Round {turn + 1} has no rollout that starts in state {wanted}.", _LOST_START if lost else None)
