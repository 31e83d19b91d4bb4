"""Figures 2.2 to 2.6 have the book's orderings, on fewer runs."""

import numpy as np
from pytest import approx

from reference.figures import bandits

RUNS = 400
END = slice(-100, None)


def curves(compute):
    return compute(np.random.default_rng(0), RUNS).values()


def test_figure_2_2_exploring_pays():
    tenth, hundredth, greedy = curves(bandits.epsilon_curves)
    assert tenth.reward.mean() > hundredth.reward.mean() > greedy.reward.mean()
    assert [each.optimal[END].mean() for each in (tenth, hundredth, greedy)] == approx([0.8, 0.6, 0.35], abs=0.08)


def test_figure_2_3_optimism_loses_early_and_wins_late():
    optimistic, realistic = curves(bandits.optimism_curves)
    assert optimistic.optimal[:100].mean() < realistic.optimal[:100].mean()
    assert optimistic.optimal[END].mean() > realistic.optimal[END].mean()
    assert optimistic.optimal[:40].argmax() == 10  # the spike, once each arm has been tried


def test_figure_2_4_ucb_wins_after_trying_every_arm():
    ucb, epsilon_greedy = curves(bandits.ucb_curves)
    assert ucb.reward[:10].mean() < epsilon_greedy.reward[:10].mean()
    assert ucb.reward[END].mean() > epsilon_greedy.reward[END].mean()
    assert ucb.reward[10] > ucb.reward[12:20].mean() + 0.1


def test_figure_2_5_the_baseline_helps():
    small, large, small_without, large_without = (each.optimal for each in curves(bandits.baseline_curves))
    assert small[END].mean() > large[END].mean() > small_without[END].mean() > large_without[END].mean()
    assert large[:100].mean() > small[:100].mean()


def test_figure_2_6_each_method_peaks_inside_its_range():
    study = [list(scores.values()) for scores in bandits.parameter_study(np.random.default_rng(0), 200).values()]
    assert all(max(scores) > max(scores[0], scores[-1]) for scores in study)
    epsilon_greedy, gradient, ucb, optimistic = map(max, study)
    assert ucb > optimistic > gradient > epsilon_greedy
