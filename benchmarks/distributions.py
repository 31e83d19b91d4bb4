"""What distribution checks catch with default settings, how often they fail correct work, and how many calls they make.

The draws come straight from numpy, so no student process is needed. Usage: distributions.py [SECRETS]
"""

import sys

import numpy as np

from grader.checks.laws import KnownLaw, SampledLaw
from grader.checks.longer_look import FIRST_LOOK, fault_in_draws

DEFAULT_RATE = 1e-9 / 10 / 2  # the first decision of one test among ten
COIN, DIE, RARE = [0.5, 0.5], [1 / 6] * 6, [0.6, 0.397, 0.003]
CASES = {  # the right law, the student's, and the false-fail rate
    "coin off by 0.02": (COIN, [0.52, 0.48], DEFAULT_RATE),
    "die, one face off by 0.02": (DIE, [1 / 6 + 0.02, *[1 / 6 - 0.004] * 5], DEFAULT_RATE),
    "chance 0.003 never comes": (RARE, [0.602, 0.398, 0], DEFAULT_RATE),
    "right coin, budget 0.05": (COIN, COIN, 0.05),
    "right die, budget 0.05": (DIE, DIE, 0.05),
    "right rare result, budget 0.05": (RARE, RARE, 0.05),
}


def look(law: list[float], actual: list[float], rate: float, sampled: bool, secret: int) -> tuple[bool, int]:
    """Whether the check fails, and how many results it draws."""
    rng, drawn = np.random.default_rng(secret), []

    def draw(count: int) -> list[int]:
        drawn.append(count)
        return rng.choice(len(actual), count, p=actual).tolist()

    def reference(count: int) -> list[int]:
        return rng.choice(len(law), count, p=law).tolist()

    evidence = SampledLaw(reference, FIRST_LOOK) if sampled else KnownLaw(law)
    return fault_in_draws(evidence, draw(FIRST_LOOK), draw, rate, thorough=True) is not None, sum(drawn)


def main(secrets: int) -> None:
    for check in ("expect_law", "expect_same_law"):
        for name, case in CASES.items():
            looks = [look(*case, check == "expect_same_law", secret) for secret in range(secrets)]
            failed, calls = np.array(looks).T
            print(f"{check:16} {name:31} failed {failed.sum():4} of {secrets}, {calls.mean():7,.0f} calls on average")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
