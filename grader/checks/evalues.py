"""Evidence against a correct solution, as e-values.

If an event has the chance p(t) at trial t, given all that came before, then for any tilt θ the product of
exp(θ x(t)) / (1 + p(t) (exp θ − 1)) is a martingale with mean 1, and so is any average of such products. By Ville's
inequality, that average reaches 1/α with a chance of at most α, at any number of trials. Using the mean p in place of
each p(t) can only lower the product (Jensen), so three numbers are all that a bet needs.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reference.arrays import Bools, Floats

_SIZES = 0.04 * 1.5 ** np.arange(14)
_TILTS = np.concatenate([_SIZES, -_SIZES])


class Tally(NamedTuple):
    """How often an event happened. The trials must be chosen without looking at their outcomes."""

    event: str  # completes "... in 12 of 100 cases"
    trials: int
    expected: float
    observed: int

    def __str__(self) -> str:
        return (
            f"{self.event} in {self.observed:,} of {self.trials:,} cases; "
            f"for a correct solution that is about {self.expected:,.0f}."
        )


def tally(event: str, chances: Floats, happened: Bools) -> Tally:
    """Counts an event for `refuting`. `chances` has its chance in each trial, given all that came before."""
    uncertain = (chances > 0) & (chances < 1 - 1e-12)
    trials, observed = int(np.count_nonzero(uncertain)), int(np.count_nonzero(happened & uncertain))
    return Tally(event, trials, float(chances @ uncertain), observed)


def refuting(tallies: Sequence[Tally], false_fail_rate: float) -> Tally | None:
    """The tally to show, if together they refute a correct solution. That happens to one at most at the given rate."""
    # Those without trials still count in the average, since which they are depends on the run.
    bets, tallies = len(tallies) * len(_TILTS), [each for each in tallies if each.trials]
    if not tallies:
        return None
    trials, expected, observed = np.array([each[1:] for each in tallies]).T[:, :, None]
    products = _TILTS * observed - trials * np.log1p(expected / trials * np.expm1(_TILTS))
    shares = np.logaddexp.reduce(products, axis=1) - math.log(bets)
    bar = -math.log(false_fail_rate)
    if np.logaddexp.reduce(shares) < bar:
        return None
    # Callers list the plainest tallies first.
    return tallies[int(np.argmax(shares >= min(bar, shares.max())))]
