"""What only Blackjack needs: a fixed policy to follow, and exploring starts."""

import numpy as np

from grader.api import (
    Change,
    Diagnosis,
    EpisodicAudit,
    EpisodicRun,
    Tally,
    Test,
    Wrong,
    acting_with,
    called_with,
    locate_choice,
    mistakes,
    refuting,
    tally,
)
from reference.arrays import Bools, Ints
from reference.blackjack import DECISIONS, HIT, stick_from
from reference.mistakes.choosing import greedy_mistakes

_PARTS = ("the player's sum", "the dealer's card", "the usable ace")
_SUSPICIOUS, _LONGER = 0.5, 5
_DEALT = Diagnosis(
    "no_exploring_starts", 'You play the hands that are dealt. Pick each start with options={"state": ...}.'
)
_NEVER = Diagnosis(
    "some_starts_left_out",
    "Some sums, dealer's cards or aces never start a game. np.random.randint stops below its end.",
)
_GREEDY = Diagnosis("first_action_greedy", "Your first actions are all greedy. Draw the first one at random.")


def _sticking_from(total: int) -> Change:
    takes = np.eye(2, dtype=bool)[stick_from(total)]
    return acting_with(greedy=lambda self, situations, tolerance: takes[tuple(np.array(situations.states).T)])


CHOICE_MISTAKES = [
    *greedy_mistakes(),
    *mistakes(
        "policy_never_improves",
        "Your actions point to a policy that never changes. After the first step, take the action with the highest Q.",
        *map(_sticking_from, (17, 20)),
    ),
]


def expect_sticking_from(total: int, run: EpisodicRun) -> None:
    policy = stick_from(total)

    def wrong_step(run: EpisodicRun) -> tuple[int, str] | None:
        for row, step in enumerate(run.trace.steps):
            if step.action != policy[step.state]:
                took, should = ("hit", "sticks") if step.action == HIT else ("stuck", "hits")
                return row, f"you {took} in state {step.state}, where the policy {should}."
        return None

    if found := wrong_step(run):
        wrong = Wrong(f"Episode {run.trace.episode_numbers[found[0]] + 1}: {found[1]}")
        wrong.locate = lambda test: locate_choice(test, run, wrong_step)
        with called_with(run.flags):
            raise wrong


def expect_exploring_starts(test: Test, run: EpisodicRun, audit: EpisodicAudit, looks_again: bool = True) -> None:
    """Each start must be uniform over the pairs of a decision and an action.

    No bet is on their order, so code that goes through all pairs in turn passes too, given whole rounds.
    """
    starts = np.array([(*episode.states[0], episode.actions[0]) for episode in run.episodes])
    with called_with(run.flags):
        if (low := starts[:, 0] < DECISIONS[:, 0].min()).any():
            number = int(low.argmax())
            raise Wrong(
                f"Episode {number + 1} started in state {run.episodes[number].states[0]}, with a sum below 12.",
                None if any(episode.options for episode in run.episodes) else _DEALT,
            )
        states, greedy = _state_shares(starts), _greedy_starts(run, audit)
        shares = states + _action_shares(starts)
        # Taking the pairs in turn leans a little towards the greedy action, and is no fault.
        bets = [greedy, *shares] if greedy.observed > 0.9 * greedy.trials else shares
        if found := refuting(bets, test.spend() / 2):  # half for each of the two sets of bets
            if found is greedy:
                raise _on_the_first_action(run, found, _GREEDY if found.observed == found.trials else None)
            # An action that is never first has other causes too, so only the states are looked at.
            missing = [each for each in states if not each.observed]
            if found not in states and not missing:
                raise _on_the_first_action(run, found, None)
            raise Wrong(str(missing[0] if missing else found), _NEVER if missing else None)
    # A first action that is wrong only now and then shows in this run, but takes a longer one to prove.
    if looks_again and run.shorter and refuting(bets, _SUSPICIOUS):
        with test.student.overtime() as (cpu_left, _):
            longer = run.shorter(_LONGER * len(starts)) if cpu_left else None
        if longer:
            expect_exploring_starts(test, longer, audit, looks_again=False)


def _on_the_first_action(run: EpisodicRun, found: Tally, cause: Diagnosis | None) -> Wrong:
    wrong = Wrong(str(found), cause)
    wrong.locate = lambda test: locate_choice(test, run, lambda _: (0, "this line chose the first action."))
    return wrong


def _one_in(options: int, event: str, happened: Bools) -> Tally:
    return tally(event, np.full(len(happened), 1 / options), happened)


def _state_shares(starts: Ints) -> list[Tally]:
    """How often each value of each part of the state was drawn."""
    tallies = []
    for part, name in enumerate(_PARTS):
        values = np.unique(DECISIONS[:, part])
        tallies += [_one_in(len(values), f"You started with {v} for {name}", starts[:, part] == v) for v in values]
    return tallies


def _action_shares(starts: Ints) -> list[Tally]:
    """How often the first action was to hit. One that depends on the state may still be a hit half of the time."""
    hit, event = starts[:, -1] == HIT, "first action was to hit"
    tallies = [_one_in(2, f"Your {event}", hit)]
    for part, name in enumerate(_PARTS):
        middle = int(DECISIONS[:, part].mean())
        low = starts[:, part] <= middle
        for side, among in ((f"at most {middle}", low), (f"above {middle}", ~low)):
            tallies.append(_one_in(2, f"With {name} {side}, your {event}", hit[among]))
    return tallies


def _greedy_starts(run: EpisodicRun, audit: EpisodicAudit) -> Tally:
    greedy = audit.policy(run).greedy[run.trace.starts]
    was_greedy = greedy[np.arange(len(greedy)), run.trace.actions[run.trace.starts]]
    return _one_in(2, "Your first action was the greedy one", was_greedy[greedy.sum(axis=1) == 1])
