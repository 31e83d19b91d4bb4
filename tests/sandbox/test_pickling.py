"""Definitions that travel by value are unpickled once in a process, and never arrive stale."""

import pytest

from grader.sandbox import pickling
from reference.bandits import EpsilonGreedy

DRIVERS = """
import dataclasses, functools
import numpy as np

SIZE, LOG, COUNT = 3, [], 0

@dataclasses.dataclass(frozen=True)
class Problem:
    arms: int = 1

class Env:
    scale = 1
    def __init__(self): super().__init__()
    @functools.cached_property
    def size(self): return int(np.sum([SIZE for _ in range(self.scale)])) + getattr(self, "bonus", 0)

def play(program, problem=None): return problem.arms if isinstance(problem, Problem) else Env().size
def seen(program):
    known = vars(program).setdefault("known", [])
    known.append((seen, play, Problem))
    return len(set(known))
def logs(program): LOG.append(1); return len(LOG)
def logs_by_default(program, log=[]): log.append(1); return len(log)
def counts(program): global COUNT; COUNT += 1; return COUNT

@check
def only(test):
    run = test.student.run
"""


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("[run(seen), run(seen)]", [1, 1]),
        ("[run(play, Problem(5)), run(play, Problem(7))]", [5, 7]),
        ("[run(play), globals().update(SIZE=4) or run(play)]", [3, 4]),
        ("[setattr(Env, 'scale', scale) or run(play) for scale in (1, 10, 1)]", [3, 30, 3]),
        ("[run(play), setattr(Env, 'bonus', 2) or run(play)]", [3, 5]),
        ("[run(each) for each in 2 * [logs, logs_by_default, counts]]", [1] * 6),
    ],
    ids=["one copy", "arguments", "a changed global", "a changed attribute", "a new attribute", "state"],
)
def test_what_arrives(grade_code, make_assignment, steps, expected):
    assignment = make_assignment(f"{DRIVERS}    test.note(str({steps}))")
    assert grade_code(assignment, "def main(): pass").test_results[0].message == str(expected)


def test_a_learner_is_never_sent_by_value():
    assert b"cloudpickle" not in pickling.dumps(EpsilonGreedy)
