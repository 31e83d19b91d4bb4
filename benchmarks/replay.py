"""Times the replay of an instructor's own step-by-step learner, with a `behaviour` and with a `policy`.

python benchmarks/replay.py
"""

import time

import numpy as np

from grader.api import EpisodicRun, EpsilonGreedy, RecordedEpisode, Trace, epsilon_greedy
from grader.audit.replay import Model, replay

STEPS, ARMS, EPSILON = 2700, 11, 0.8


class Averages:
    online = True

    def __init__(self, run):
        self.values, self.counts = np.zeros((1, ARMS)), [0] * ARMS

    def update(self, step):
        self.counts[step.action] += 1
        row = self.values[step.state]
        row[step.action] += (step.reward - row[step.action]) / self.counts[step.action]


class WithBehaviour(Averages):
    behaviour = EpsilonGreedy(EPSILON)


class WithPolicy(Averages):
    def policy(self, states, tolerance):
        return epsilon_greedy(self.values[states], EPSILON, tolerance)


def milliseconds(learner, episode):
    start = time.process_time()
    replay(EpisodicRun({}, Trace.of([episode])), Model(learner))
    return 1000 * (time.process_time() - start)


def main():
    rng = np.random.default_rng(0)
    episode = RecordedEpisode([0] * STEPS, rng.integers(ARMS, size=STEPS).tolist(), rng.normal(size=STEPS).tolist(), 0)
    rounds = [[milliseconds(learner, episode) for learner in (WithPolicy, WithBehaviour)] for _ in range(15)]
    slow, quick = np.median(rounds, axis=0)
    print(
        f"{STEPS:,} steps: {slow:.1f} ms with a policy, {quick:.1f} ms with a behaviour, {slow / quick:.1f} times less"
    )


if __name__ == "__main__":
    main()
