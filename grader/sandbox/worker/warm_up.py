"""Does once, before forking, the first-use work that every student process would repeat."""

import argparse
import pickle

import cloudpickle  # noqa: F401
import numpy as np

from grader.sandbox import wire
from grader.sandbox.worker import actions, definitions, seeding  # noqa: F401


def warm_up() -> None:
    seeding.seed_everything(0)
    parser = argparse.ArgumentParser()
    parser.add_argument("--alpha", default=0.5, type=float, help="Step size.")
    parser.add_argument("--recodex", action="store_true")
    parser.parse_args(["--alpha=0.1", "--recodex"])
    values = np.full(3, 1.0) + np.zeros(3) + np.random.default_rng([0, 1]).normal(0, 1, 3)
    values[np.random.randint(3)] += np.random.uniform() / values[np.argmax(values)] - np.mean(values)
    wire.encode(wire.Returned(pickle.loads(pickle.dumps([values, values[0]])), ""))
