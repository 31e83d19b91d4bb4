"""Makes every generator that student code can reach repeatable, the unseeded ones too."""

import functools
import os
import random
from typing import Any

import numpy as np
import numpy.random

_entropy = random.Random(0)
_seed_plainly = random.Random.seed


def seed_everything(seed: int) -> None:
    """In the student's process: seeds `random`, numpy, and every generator that is made without a seed after this."""
    _seed_plainly(_entropy, seed)
    random.seed(_entropy.getrandbits(64))
    np.random.seed(_entropy.getrandbits(32))


@functools.cache
def replace_system_entropy() -> None:
    """Unseeded numpy generators draw from `random._urandom`. `random`'s own bypass it, so they get a seed."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_plainly(self, _entropy.getrandbits(64) if a is None else a, version)

    os.urandom = _entropy.randbytes
    vars(random)["_urandom"] = _entropy.randbytes
    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
