"""What the returns of training say about a missed threshold. It is advice: the returns are the student's word."""

import math

import numpy as np

from reference.arrays import Floats

_PARTS = 5
_FEWEST_EPISODES = 25  # with fewer, the parts are too short to compare
_CLEAR, _LIKELY = 3, 1.5  # standard errors


def explain_training(returns: Floats, bar: float) -> list[str]:
    """The training curve in words, and whether it was still rising."""
    if not len(returns):
        return ["No training episode was finished on `env`."]
    if len(returns) < _FEWEST_EPISODES:
        return [f"Only {len(returns)} training episodes were played on `env`, too few to show a trend."]
    parts = np.array_split(returns, _PARTS)
    means = ", ".join(f"{part.mean():.1f}" for part in parts)
    curve = f"Mean return in each fifth of your {len(returns):,} training episodes: {means}. The bar is {bar:g}."
    first, _, middle, previous, last = parts
    # A slow rise is lost in the noise between neighbouring parts, so it is also measured from the middle.
    rises_slowly = last.mean() > previous.mean() and _clearly_above(last, middle, _LIKELY)
    if rises_slowly or _clearly_above(last, previous):
        trend = "It was still rising at the end, so longer training or faster learning may be enough."
    elif any(_clearly_above(part, last) for part in parts[:-1]):
        trend = "It fell back from its best. Try a smaller or decaying step size, or keep the best policy so far."
    elif _clearly_above(last, first):
        trend = "It seems to have stopped rising, so more of the same training may not be enough."
    else:
        trend = "It never clearly rose. Check the update and the exploration, or train for much longer."
    return [curve, trend]


def compare_with_evaluation(training: Floats, evaluation: Floats, bar: float) -> list[str]:
    reached = int((evaluation >= bar).sum())
    spread = (
        f"Evaluation returns range from {evaluation.min():.1f} to {evaluation.max():.1f}, and {reached} reach the bar."
    )
    if len(training) < _FEWEST_EPISODES:
        return [spread]
    recent = training[-min(len(training) // _PARTS, 100) :]
    ending = f"your last {len(recent)} training episodes ({recent.mean():.1f})"
    if _clearly_above(recent, evaluation):
        contrast = (
            f"Evaluation was worse than {ending}. Check that it uses what you learnt, sees states in the same form, "
            "and does not explore."
        )
    elif _clearly_above(evaluation, recent):
        contrast = f"Evaluation was better than {ending}, as is usual once exploration stops."
    else:
        contrast = f"Evaluation was not clearly better than {ending}. If it still explores, make it greedy."
    return [spread, contrast]


def _clearly_above(these: Floats, those: Floats, standard_errors: float = _CLEAR) -> bool:
    error = math.sqrt(these.var() / len(these) + those.var() / len(those))
    return bool(these.mean() - those.mean() > standard_errors * error + 1e-9)
