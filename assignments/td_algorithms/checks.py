"""Each test sets the flags so that one skill decides it. Only `episode_ends` and the last two force a cut."""

from functools import partial
from typing import Any

from _taxi.playing import (
    CHOICE_MISTAKES,
    FIRST_OF_EQUALS,
    POLICY_ONCE_A_STEP,
    first_clear,
    play,
    rounding_may_tip,
    usual_flags,
)
from _taxi.road import ACTIONS, STATES
from grader.api import EpisodicAudit, EpisodicRun, Test, check
from reference.mistakes.temporal_difference import n_step_mistakes
from reference.temporal_difference import ExpectedSarsa, Sarsa, TemporalDifference, TreeBackup

METHODS: dict[str, type[TemporalDifference]] = {
    "sarsa": Sarsa,
    "expected_sarsa": ExpectedSarsa,
    "tree_backup": TreeBackup,
}
VALUE_MISTAKES = n_step_mistakes()
RING = {"ring": True}
ONE_STATE = {"ring": True, "stages": 1}  # its greedy action keeps changing between a choice and its updates


def new_learner(test: Test, run: EpisodicRun) -> TemporalDifference:
    flags = run.flags
    return METHODS[flags["mode"]](
        STATES,
        ACTIONS,
        step_size=flags["alpha"],
        gamma=flags["gamma"],
        epsilon=flags["epsilon"],
        n=flags["n"],
        off_policy=flags["off_policy"],
        cut_is_end=True,
        policy_once_a_step=POLICY_ONCE_A_STEP.of(test),
    )


def audit(test: Test, **settings: Any) -> EpisodicAudit:
    return EpisodicAudit(partial(new_learner, test), VALUE_MISTAKES, CHOICE_MISTAKES, draws_curve=False, **settings)


def is_unclear(test: Test, run: EpisodicRun) -> bool:
    """A near tie matters only where an action's probability does: in a ratio, or in tree backup's weights."""
    if not run.flags["off_policy"] and run.flags["mode"] != "tree_backup":
        return False
    learner: Any = new_learner(test, run)
    move, zero_by_chance = learner.move, set()

    def note_move(state: int, action: int, target: float, weight: float) -> None:
        move(state, action, target, weight)
        if weight and learner.values[state, action] == 0:
            zero_by_chance.add(state)

    def both_untouched(state: int, action: int, other: int) -> bool:
        value = learner.policy_values.item
        return value(state, action) == 0 == value(state, other) and state not in zero_by_chance

    learner.move = note_move
    return rounding_may_tip(learner, run, lambda state: learner.policy_values[state].tolist(), both_untouched)


def runs(test: Test, mode: str, episodes: int = 12, road: Any = None, **flags: Any) -> list[EpisodicRun]:
    def play_once() -> EpisodicRun:
        return play(test, usual_flags(test, episodes) | flags | {"mode": mode}, **road or {})

    return first_clear(play_once, partial(is_unclear, test))


@check
def sarsa(test: Test) -> None:
    """One-step Sarsa."""
    audit(test).values(test, *runs(test, "sarsa", episodes=1), *runs(test, "sarsa"))


@check
def expected_sarsa(test: Test) -> None:
    """One-step Expected Sarsa."""
    audit(test).values(test, *runs(test, "expected_sarsa", episodes=1), *runs(test, "expected_sarsa"))


@check
def n_steps(test: Test) -> None:
    """Sarsa over n steps."""
    audit(test).values(test, *runs(test, "sarsa", 6, n=2), *runs(test, "sarsa", 8, n=5))


@check
def off_policy(test: Test) -> None:
    """Sarsa with a greedy target policy."""
    audit(test).values(test, *(run for n in (1, 2, 4) for run in runs(test, "sarsa", n=n, off_policy=True)))


@check
def expected_n_steps(test: Test) -> None:
    """Expected Sarsa over n steps, on-policy and off-policy."""
    played = runs(test, "expected_sarsa", 6, n=3)
    for n in (1, 2, 4):
        played += runs(test, "expected_sarsa", n=n, off_policy=True)
    audit(test).values(test, *played)


@check
def tree_backup(test: Test) -> None:
    """Tree backup, on-policy and off-policy."""
    played = []
    for n in (1, 2, 4):
        played += runs(test, "tree_backup", 6, n=n) + runs(test, "tree_backup", 8, n=n, off_policy=True)
    # Many updates are left when these episodes end, and each can change the policy for the next.
    played += runs(test, "tree_backup", 12, n=14, epsilon=0.7)
    audit(test).values(test, *played)


@check
def episode_ends(test: Test) -> None:
    """Makes the last updates of an episode that is cut, or is shorter than n."""
    played = runs(test, "sarsa", 1, RING) + runs(test, "sarsa", 2, RING, n=3)
    played += runs(test, "sarsa", 6, n=9) + runs(test, "sarsa", 4, n=60)
    audit(test).values(test, *played)


@check
def exploration(test: Test) -> None:
    """Takes the first best action, or any action at the rate epsilon."""
    greedy, exploring = usual_flags(test, 6) | {"epsilon": 0}, usual_flags(test, 200) | {"epsilon": 0.63}
    played = [play(test, flags | {"mode": "sarsa"}) for flags in (greedy, exploring)]
    audit(test, readings=[FIRST_OF_EQUALS]).choices(test, *played)


@check
def boundaries(test: Test) -> None:
    """Works at the boundaries of alpha, gamma and epsilon, and when one state keeps coming back."""
    corners = [
        {"epsilon": 0, "n": 1},
        {"epsilon": 0, "gamma": 1, "n": 3},
        {"epsilon": 1, "alpha": 1, "n": 2},
        {"gamma": 0, "n": 3},
    ]
    played = []
    for mode in METHODS:
        for corner in corners:
            played += runs(test, mode, 3, **corner) + runs(test, mode, 3, off_policy=True, **corner)
    for mode, episodes in [("sarsa", 1), ("expected_sarsa", 3), ("tree_backup", 1)]:
        played += runs(test, mode, episodes, ONE_STATE, n=2, off_policy=True, alpha=0.13, gamma=0.97, epsilon=0.57)
    audit(test).everything(test, *played)
    # Where a step stays in its state, it shows whether the next action was chosen before the update.
    for mode in ("expected_sarsa", "tree_backup"):
        audit(test).choices(test, play(test, usual_flags(test, 1) | {"mode": mode, "epsilon": 0}, **ONE_STATE))


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    rng, played = test.rng, []

    def anywhere(*bounds: float) -> float:
        return float(rng.choice([*bounds, *rng.uniform(0.01, 0.99, 3).round(3)]))

    for mode in METHODS:
        played += runs(test, mode, 1, RING, n=int(rng.integers(1, 4)), off_policy=bool(rng.integers(2)))
        for off in (False, True):
            for n in (1, int(rng.integers(2, 5)), int(rng.integers(5, 13))):
                flags = {"alpha": anywhere(1), "gamma": anywhere(0, 1), "epsilon": anywhere(0, 1)}
                played += runs(test, mode, int(rng.integers(3, 8)), n=n, off_policy=off, **flags)
    # Long enough to show a behaviour policy that follows the target policy, or that explores less as time goes on.
    played += runs(test, "expected_sarsa", 30, off_policy=True, epsilon=0.81)
    audit(test).everything(test, *played)
