"""Pictures of the cliff."""

import numpy as np


def plot_values(V):
    """Shows the 48 state values as a grid."""
    import matplotlib.pyplot as plt

    grid = np.reshape(V, (4, 12))
    _, axes = plt.subplots(figsize=(12, 4))
    axes.imshow(grid, cmap="YlGnBu_r")
    for (row, column), value in np.ndenumerate(grid):
        axes.text(column, row, f"{value:.1f}", ha="center", va="center", bbox={"color": "white", "alpha": 0.7})
    axes.set(title="State values", xticks=[], yticks=[])
    plt.show()
