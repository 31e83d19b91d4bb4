"""The examples of bandits under the usual ways of grading, which look only at what `main` returns."""

import contextlib
import io
import random
import runpy
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from accuracy_study import Study, Table, examples, keeps_all_points

# The course's four published settings: alpha, epsilon and initial, and the mean and deviation of 100 calls.
PUBLISHED = {
    (0, 0.1, 0): (1.39, 0.08),
    (0, 0, 1): (1.48, 0.22),
    (0.15, 0.1, 0): (1.37, 0.09),
    (0.15, 0, 1): (1.52, 0.04),
}
ARMS, STEPS, SEED = 10, 1000, 42
PUBLISHED_CALLS, SAMPLE_CALLS, REFERENCE_CALLS = 100, 320, 1000
TOLERANCE, LEVEL = 0.05, 0.01


class CourseBandits:
    """Draws in the order of the course's environment. With another `noise_seed` the arms stay the same."""

    def __init__(self, noise_seed):
        self._generator = np.random.RandomState(SEED)
        self.reset()
        if noise_seed != SEED:
            self._generator.seed(noise_seed)

    def reset(self):
        self._bandits = self._generator.normal(size=ARMS).tolist()

    def step(self, action):
        return self._generator.normal(self._bandits[action])

    def greedy(self, epsilon):
        return self._generator.uniform() >= epsilon


def returns_of(path, calls=SAMPLE_CALLS, seed=SEED):
    """What `main` returns, (settings, calls). The files are ours, so they run unconfined."""
    returns = []
    for alpha, epsilon, initial in PUBLISHED:
        flags = {"alpha": alpha, "epsilon": epsilon, "initial": initial, "bandits": ARMS, "episode_length": STEPS}
        program, env = runpy.run_path(str(path)), CourseBandits(seed)
        args = program["parser"].parse_args([f"--{name}={value}" for name, value in (flags | {"seed": seed}).items()])
        np.random.seed(seed)
        random.seed(seed)
        with contextlib.redirect_stdout(io.StringIO()):
            returns.append([program["main"](env, args) for _ in range(calls)])
    return np.array(returns, float)


def exact_outputs(returns, reference):
    first = returns[:, :PUBLISHED_CALLS]
    printed = [(round(row.mean(), 2), round(row.std(), 2)) for row in first]
    return printed == list(PUBLISHED.values())


def mean_within_tolerance(returns, reference):
    means = [mean for mean, _ in PUBLISHED.values()]
    return np.allclose(returns[:, :PUBLISHED_CALLS].mean(axis=1), means, rtol=0, atol=TOLERANCE)


def anderson_darling(returns, reference):
    from scipy.stats import anderson_ksamp

    with warnings.catch_warnings(action="ignore"):  # that p is cut off at 0.001 and 0.25, both clear of the level
        return all(
            anderson_ksamp(pair).pvalue >= LEVEL / len(PUBLISHED) for pair in zip(returns, reference, strict=True)
        )


METHODS = {
    "The published outputs, exactly": exact_outputs,
    f"The published means, within {TOLERANCE}": mean_within_tolerance,
    f"Anderson-Darling on returns, at {LEVEL:.0%}": anderson_darling,
}


def side_by_side(study: Study) -> Table:
    right, wrong = examples("bandits", "right"), examples("bandits", "wrong")
    right, wrong = right[: study.size(len(right))], wrong[: study.size(len(wrong))]
    files = [*right, *wrong]
    with ProcessPoolExecutor(study.jobs) as pool:
        reference = pool.submit(returns_of, right[0].path, REFERENCE_CALLS, SEED + 1)
        samples = list(pool.map(returns_of, [example.path for example in files]))
    accepted = {name: [judge(each, reference.result()) for each in samples] for name, judge in METHODS.items()}
    accepted["rlgrade"] = [keeps_all_points(report) for report in study.grade(files)]

    table = Table(
        "Side by side",
        f"The examples of bandits, each graded once. The first three methods play the course's four published "
        f"settings: {PUBLISHED_CALLS} calls of each, or for Anderson-Darling {SAMPLE_CALLS}, against "
        f"{REFERENCE_CALLS:,} of the solution on the same arms. The level is split over the settings.",
        ["Method", f"Correct accepted, of {len(right)}", f"Faulty caught, of {len(wrong)}"],
    )
    for name, verdicts in accepted.items():
        table.rows.append([name, int(sum(verdicts[: len(right)])), len(wrong) - int(sum(verdicts[len(right) :]))])
        misjudged = [each.path.stem for each, ok in zip(files, verdicts, strict=True) if ok != (each.kind == "right")]
        if misjudged:
            table.notes.append(f"Misjudged by “{name}”: {', '.join(misjudged)}.")
    return table
