"""The fastest other grader: plain pytest, comparing a file's output on the course's four published settings."""

import importlib.util
import os

import numpy as np
import pytest

PUBLISHED = {(0, 0.1, 0): "1.39 0.08", (0, 0, 1): "1.48 0.22", (0.15, 0.1, 0): "1.37 0.09", (0.15, 0, 1): "1.52 0.04"}


@pytest.mark.parametrize(("alpha", "epsilon", "initial"), PUBLISHED)
def test_output(alpha, epsilon, initial):
    spec = importlib.util.spec_from_file_location("submission", os.environ["SUBMISSION"])
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    args = module.parser.parse_args([f"--alpha={alpha}", f"--epsilon={epsilon}", f"--initial={initial}"])
    np.random.seed(args.seed)
    env = module.MultiArmedBandits(args.bandits, args.seed)
    means = [module.main(env, args) for _ in range(args.episodes)]
    assert f"{np.mean(means):.2f} {np.std(means):.2f}" == PUBLISHED[alpha, epsilon, initial]
