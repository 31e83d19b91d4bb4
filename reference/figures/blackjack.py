"""Chapter 5: Blackjack's values under a fixed policy, and its optimal policy."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.random import Generator

from reference.arrays import Floats
from reference.blackjack import HIT, STICK, control, predict, stick_from

_CONTROL_EPISODES = 10_000_000

_SUMS, _CARDS = np.arange(12, 22), np.arange(1, 11)
_ACES = {1: "Usable ace", 0: "No usable ace"}
_COLOURS = {STICK: "#9ecae1", HIT: "#fdd0a2"}


def _label(axes: Any, title: str) -> None:
    axes.set(title=title, xlabel="Dealer showing", ylabel="Player sum")
    axes.set_xticks(_CARDS, ["A", *map(str, _CARDS[1:])])


def _surface(axes: Any, values: Floats, title: str) -> None:
    """`values` is (player's sums, dealer's cards)."""
    grid = np.meshgrid(_CARDS, _SUMS)
    axes.plot_surface(*grid, values[12:22, 1:], cmap="coolwarm", vmin=-1, vmax=1, edgecolor="black", linewidth=0.3)
    axes.set(zlim=(-1, 1), zticks=[-1, 0, 1], yticks=_SUMS[::3])
    axes.set_box_aspect((1, 1, 0.45), zoom=0.92)
    _label(axes, title)


def state_values(canvas: Figure, rng: Generator) -> None:
    """Blackjack's state values under the policy that sticks only on 20 or 21."""
    canvas.set_size_inches(10, 8.5)
    panels = canvas.subplots(2, 2, subplot_kw={"projection": "3d"})
    for column, episodes in enumerate((10_000, 500_000)):
        values = predict(stick_from(20), episodes, rng).values
        for row, (ace, title) in enumerate(_ACES.items()):
            _surface(panels[row, column], values[..., ace], f"{title}, after {episodes:,} episodes")


def optimal_policy(canvas: Figure, rng: Generator) -> None:
    """Blackjack's optimal policy and values, found by Monte Carlo with exploring starts."""
    canvas.set_size_inches(10, 8.5)
    action_values = control(_CONTROL_EPISODES, rng).values
    colours = ListedColormap([_COLOURS[STICK], _COLOURS[HIT]])
    for row, (ace, title) in enumerate(_ACES.items()):
        values = action_values[:, :, ace]
        axes = canvas.add_subplot(2, 2, 2 * row + 1, yticks=_SUMS)
        axes.pcolormesh(
            _CARDS, _SUMS, values[12:22, 1:].argmax(axis=-1), cmap=colours, vmin=0, vmax=1, edgecolor="white"
        )
        axes.legend(handles=[Patch(color=_COLOURS[STICK], label="stick"), Patch(color=_COLOURS[HIT], label="hit")])
        _label(axes, f"{title}: π*")
        _surface(canvas.add_subplot(2, 2, 2 * row + 2, projection="3d"), values.max(axis=-1), f"{title}: v*")


FIGURES = {"5.1": state_values, "5.2": optimal_policy}
