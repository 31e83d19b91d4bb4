"""The figures by their numbers in the book. A chapter's module lists its own in `FIGURES`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from reference.figures import bandits, blackjack, cliff_walking

# Computes a figure and draws it on an empty canvas, whose size it may set. Its docstring is the title.
Draw = Callable[[Figure, np.random.Generator], None]

FIGURES: dict[str, Draw] = {**bandits.FIGURES, **blackjack.FIGURES, **cliff_walking.FIGURES}


def save(name: str, folder: Path) -> Path:
    """Draws a figure, the same every time, and returns its file."""
    folder.mkdir(parents=True, exist_ok=True)
    draw, canvas = FIGURES[name], Figure(figsize=(8, 4.5), layout="constrained")
    canvas.suptitle(f"Figure {name}: {draw.__doc__}".removesuffix("."))
    draw(canvas, np.random.default_rng(0))
    path = folder / f"figure_{name.replace('.', '_')}.png"
    canvas.savefig(path, dpi=120)
    return path
