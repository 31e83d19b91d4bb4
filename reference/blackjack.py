"""Blackjack (Sutton and Barto, example 5.1), many games at once.

A state is (player's sum, dealer's card, usable ace), as in Gymnasium. Arrays of states are (games, 3).
"""

import itertools
from collections.abc import Iterator

import numpy as np

from reference.arrays import Floats, Ints
from reference.monte_carlo import ExploringStarts, MonteCarloPrediction

STICK, HIT = 0, 1
STATES = (32, 11, 2)
# Below 12 a card can do no harm, so only these 200 states call for a decision.
DECISIONS: Ints = np.array(list(itertools.product(range(12, 22), range(1, 11), (0, 1))))

_BATCH = 20_000  # games


def stick_from(total: int) -> Ints:
    """The policy that hits below `total`, as a table of actions."""
    actions = np.full(STATES, HIT, np.int64)
    actions[total:] = STICK
    return actions


def _cards(count: int, rng: np.random.Generator) -> Ints:
    return np.minimum(rng.integers(1, 14, count), 10)


def _add(totals: Ints, usable_aces: Ints, cards: Ints) -> tuple[Ints, Ints]:
    """The hands with one more card each."""
    low = totals - 10 * usable_aces + cards
    usable_aces = (usable_aces | (cards == 1)) & (low <= 11)
    return low + 10 * usable_aces, usable_aces


def deal(games: int, rng: np.random.Generator) -> Ints:
    totals = usable_aces = np.zeros(games, np.int64)
    for _ in range(2):
        totals, usable_aces = _add(totals, usable_aces, _cards(games, rng))
    return np.column_stack([totals, _cards(games, rng), usable_aces])


def _dealer(shown: Ints, rng: np.random.Generator) -> Floats:
    """The dealer's final sums. A bust is 0, and a natural 21.5."""
    nothing = np.zeros_like(shown)
    totals, usable_aces = _add(*_add(nothing, nothing, shown), _cards(len(shown), rng))
    naturals = totals == 21
    while len(games := np.flatnonzero(totals < 17)):
        totals[games], usable_aces[games] = _add(totals[games], usable_aces[games], _cards(len(games), rng))
    scores: Floats = np.where(totals > 21, 0, totals) + naturals / 2
    return scores


def play(states: Ints, actions: Ints, policy: Ints, rng: np.random.Generator, dealt: bool) -> tuple[Ints, Floats]:
    """Plays a game from each state and first action, and then by `policy`. Only `dealt` hands can be naturals.

    Returns a row (state, action) for each step of all games, and the undiscounted return that followed it.
    """
    naturals = dealt & (states[:, 0] == 21) & (actions == STICK)
    games, totals, shown = np.arange(len(states)), states[:, 0].copy(), states[:, 1]
    steps, owners = [], []
    while len(games):
        steps.append(np.column_stack([states, actions]))
        owners.append(games)
        games, states = games[actions == HIT], states[actions == HIT]
        states[:, 0], states[:, 2] = _add(states[:, 0], states[:, 2], _cards(len(games), rng))
        totals[games] = states[:, 0]
        games, states = games[states[:, 0] <= 21], states[states[:, 0] <= 21]
        actions = policy[tuple(states.T)]
    dealer = _dealer(shown, rng)
    # A natural beats any other 21. As in Gymnasium, the dealer's natural only draws with one.
    rewards = np.where(naturals, dealer != 21.5, np.sign(totals - np.floor(dealer)))
    return np.concatenate(steps), np.where(totals > 21, -1.0, rewards)[np.concatenate(owners)]


def _batches(episodes: int) -> Iterator[int]:
    """How many games to play at once. Batches start small, since a policy that is learnt changes quickly at first."""
    played = 0
    while played < episodes:
        games = min(200 + played // 10, _BATCH, episodes - played)
        played += games
        yield games


def predict(policy: Ints, episodes: int, rng: np.random.Generator) -> MonteCarloPrediction:
    """No game visits a state twice, so every visit is a first one."""
    learner = MonteCarloPrediction(STATES)
    for games in _batches(episodes):
        states = deal(games, rng)
        steps, returns = play(states, policy[tuple(states.T)], policy, rng, dealt=True)
        learner.update_many(steps[:, :-1], returns)
    return learner


def control(episodes: int, rng: np.random.Generator) -> ExploringStarts:
    """The policy is improved after each batch of games."""
    learner = ExploringStarts(STATES, 2)
    for games in _batches(episodes):
        states, actions = learner.starts(DECISIONS, games, rng)
        learner.update_many(*play(states, actions, learner.values.argmax(axis=-1), rng, dealt=False))
    return learner
