import functools

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from
from reference.blackjack import DECISIONS, HIT, STATES, STICK, control, predict, stick_from

with importing_from(BUNDLED / "blackjack"):
    from game import Blackjack

CARDS = [*range(1, 10), 10, 10, 10, 10]


def with_card(total, ace, card):
    total, aces = total + (11 if card == 1 else card), ace + (card == 1)
    while total > 21 and aces:
        total, aces = total - 10, aces - 1
    return total, aces


@functools.cache
def result_of_sticking(player, dealer, ace):
    if dealer >= 17:
        return 1 if dealer > 21 else np.sign(player - dealer)
    return np.mean([result_of_sticking(player, *with_card(dealer, ace, card)) for card in CARDS])


@functools.cache
def exact(total, shown, ace, stick_at=None):
    """The values of sticking and of hitting, by dynamic programming. Without `stick_at`, play goes on optimally."""

    def value(total, ace):
        if total > 21:
            return -1
        both = exact(total, shown, ace, stick_at)
        return max(both) if stick_at is None else both[total < stick_at]

    stick = result_of_sticking(total, *with_card(0, 0, shown))
    return stick, np.mean([value(*with_card(total, ace, card)) for card in CARDS])


def exact_table(stick_at=None):
    table = np.zeros((*STATES, 2))
    table[tuple(DECISIONS.T)] = [exact(*state, stick_at) for state in DECISIONS.tolist()]
    return table


@pytest.fixture(scope="module")
def prediction():
    return predict(stick_from(20), 300_000, np.random.default_rng(0))


def test_prediction_agrees_with_exact_values(prediction):
    truth = exact_table(20)
    truth = np.where(stick_from(20) == HIT, truth[..., HIT], truth[..., STICK])
    decisions = tuple(DECISIONS[DECISIONS[:, 0] < 21].T)  # 21 may be a natural
    # A return's deviation is at most 1.
    assert (abs(prediction.values - truth) * np.sqrt(prediction.counts))[decisions].max() < 4.5


def test_figure_5_1_has_the_books_shape(prediction):
    values = prediction.values[12:22, 1:]
    assert values[8:].min() > 0 > values[:8].mean(axis=1).max()  # the jump at 20
    assert values[8:, 0].mean() < values[8:, 1:].mean() - 0.2  # the drop at the dealer's ace
    assert values[:4, :, 1].mean() > values[:4, :, 0].mean() + 0.15  # a usable ace helps low sums
    assert values[9, 1:9, 1].mean() > 0.97  # a natural wins against any card that cannot make one


def test_figure_5_2_has_the_books_policy():
    # The lowest sum that the book sticks on, against the dealer's ace to 10, without and with a usable ace.
    book = np.array([[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]])
    policy = np.arange(12, 22)[:, None, None] < book.T
    truth = exact_table()[12:22, 1:]
    np.testing.assert_array_equal(truth.argmax(axis=-1), policy)

    learnt = control(1_500_000, np.random.default_rng(0)).values[12:22, 1:]
    clear = abs(truth[..., HIT] - truth[..., STICK]) > 0.09
    assert clear.sum() > 150
    np.testing.assert_array_equal(learnt.argmax(axis=-1)[clear], policy[clear])
    assert abs(learnt - truth).mean() < 0.02


@pytest.mark.parametrize("state", [(13, 2, 1), (16, 10, 0), (21, 1, 1), (20, 6, 0)])
def test_a_chosen_start_has_its_exact_value(state):
    env, total, games = Blackjack(), 0, 1500
    env.reset(seed=0)
    for _ in range(games):
        now, terminated = env.reset(options={"state": state})[0], False
        while not terminated:
            now, reward, terminated, _, _ = env.step(int(now[0] < 20))
        total += reward
    assert total / games == pytest.approx(exact(*state, 20)[state[0] < 20], abs=4 / games**0.5)


def test_every_decision_can_be_the_start():
    env = Blackjack()
    for state in DECISIONS:
        assert env.reset(options={"state": state})[0] == env.step(STICK)[0] == tuple(state)


@pytest.mark.parametrize("state", [(22, 1, 0), (11, 1, 1), (15, 0, 0), (15, 11, 0), (15.5, 2, 0), (15, 2), "abc", 7])
def test_an_impossible_start_is_refused(state):
    with pytest.raises(ValueError, match="no game starts in"):
        Blackjack().reset(options={"state": state})


@pytest.mark.filterwarnings("error")
def test_it_is_a_gymnasium_environment():
    check_env(Blackjack(), skip_render_check=True)
