"""Times figure 2.2 at full size (3 × 2,000 × 1,000) against a plain numpy loop that takes one step at a time.

    python benchmarks/figure.py [PLAIN_RUNS]

The plain loop plays PLAIN_RUNS of the 2,000 runs (100 unless given), and its time is scaled up. The two take turns,
so that a busy machine slows both. The exit status is 1 if the ratio is under 50.
"""

import statistics
import sys
import time

import numpy as np

from reference.figures.bandits import ARMS, RUNS, STEPS, epsilon_curves

ROUNDS, TARGET = 3, 50


def plain_loop(rng, runs):
    curves = {}
    for epsilon in (0.1, 0.01, 0):
        rewards, optimal = np.zeros(STEPS), np.zeros(STEPS)
        for _ in range(runs):
            values = rng.standard_normal(ARMS)
            best, estimates, counts = np.argmax(values), np.zeros(ARMS), np.zeros(ARMS)
            for step in range(STEPS):
                action = rng.integers(ARMS) if rng.random() < epsilon else np.argmax(estimates)
                reward = rng.normal(values[action])
                counts[action] += 1
                estimates[action] += (reward - estimates[action]) / counts[action]
                rewards[step] += reward
                optimal[step] += action == best
        curves[f"ε = {epsilon}"] = rewards / runs, optimal / runs
    return curves


def timed(compute, runs):
    """The CPU seconds for the whole figure, and each curve's mean reward."""
    start = time.process_time()
    curves = compute(np.random.default_rng(0), runs)
    seconds = (time.process_time() - start) * RUNS / runs
    return seconds, ", ".join(f"{label}: {rewards.mean():.2f}" for label, (rewards, _) in curves.items())


def main():
    plain_runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    rounds = [(timed(plain_loop, plain_runs), timed(epsilon_curves, RUNS)) for _ in range(ROUNDS)]
    labels = f"plain loop, scaled from {plain_runs:,} runs", f"reference, all {RUNS:,} runs"
    medians = []
    for label, results in zip(labels, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(seconds for seconds, _ in results))
        print(f"{label:38}{medians[-1]:6.2f} CPU s   mean rewards: {results[0][1]}")
    ratio = medians[0] / medians[1]
    print(f"{ratio:.0f} times faster (medians of {ROUNDS} rounds; the target is {TARGET})")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
