"""Pictures of Blackjack. A state is (the player's sum, the dealer's card, whether there is a usable ace)."""

import numpy as np

SUMS, CARDS = range(11, 22), range(1, 11)


def plot_blackjack_values(V):
    """Shows a dictionary from states to values."""
    _plot(V, "Value", "viridis")


def plot_policy(policy):
    """Shows a dictionary from states to actions."""
    _plot(policy, "Stick (0) or hit (1)", "cividis")


def _plot(table, label, colours):
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, 2, figsize=(11, 4))
    for axes, ace in zip(panels, (True, False), strict=True):
        grid = [[table.get((total, card, ace), np.nan) for card in CARDS] for total in SUMS]
        figure.colorbar(axes.pcolormesh(CARDS, SUMS, grid, cmap=colours), label=label)
        axes.set(title="Usable ace" if ace else "No usable ace", xlabel="Dealer's card", ylabel="Player's sum")
    plt.show()
