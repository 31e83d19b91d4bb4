"""What the examples of td_algorithms and trace_algorithms do not show."""

import numpy as np
import pytest
from support import example

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from
from grader.audit.run import EpisodicRun
from reference.temporal_difference import Sarsa
from reference.trace import RecordedEpisode, Trace

with importing_from(BUNDLED / "td_algorithms"):
    from _taxi.playing import rounding_may_tip
    from _taxi.road import GOAL, Road


@pytest.mark.parametrize("seed", range(5))
def test_the_road_keeps_what_solutions_may_assume_of_taxi(seed):
    road, rng = Road(seed, lanes=2, twins=True), np.random.default_rng(seed)
    assert [len(row) for row in road.P.values()] == [6] * 500
    for _ in range(50):
        state, terminated, steps = road.reset()[0], False, 0
        while not terminated:
            assert state != GOAL
            action = int(rng.integers(6))
            [(_, *listed)] = road.P[state][action]
            state, reward, terminated, _, _ = road.step(action)
            assert [state, reward, terminated] == listed and type(reward) is int and -10 <= reward <= 20
            steps += 1
        assert steps >= 6


@pytest.mark.parametrize(("gap", "unclear"), [(0, True), (1e-6, True), (1e-3, False)])
def test_a_run_with_a_near_tie_in_a_ratio_is_unclear(gap, unclear):
    learner = Sarsa(3, 2, step_size=0.5, off_policy=True)
    learner.values[1] = -1, -1 + gap
    run = EpisodicRun({}, Trace.of([RecordedEpisode([0, 1], [0, 1], [-1, -1], 2, terminated=True)]))
    assert rounding_may_tip(learner, run, lambda state: learner.values[state].tolist(), lambda *_: False) is unclear


def test_a_file_of_2022_imports_gym_and_reads_the_table_through_its_wrappers(grade_code):
    code = example("trace_algorithms/solution.py").replace("gymnasium as gym", "gym").replace(".unwrapped.P", ".P")
    assert grade_code("trace_algorithms", code, ["off_policy"]).test_results[0].verdict == "passed"


def test_sarsa_alone_earns_half_the_points(grade_code):
    code = example("td_algorithms/solution.py").replace("    generator =", '    args.mode = "sarsa"\n    generator =')
    assert grade_code("td_algorithms", code).points == 2
