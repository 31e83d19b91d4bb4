"""Where points need every seed, none runs after one that failed."""

import pytest
from support import verdicts

from grader.assignment.loading import find_assignment
from grader.classroom.store.basis import basis_of, outcome_key
from grader.grading.pipeline import Order, grade
from grader.sandbox.launcher import Sandbox
from grader.submission.submission import Submission

CHECKS = """
    @check
    def seed(test):
        return test.student.call("main", test.seed())

    @check
    def style(test):
        pass
"""
EVERY_SEED = "tests.seed.repeat = 3\nlimits.wall_seconds = 100\nscoring.threshold = {}"


def graded(folder, code, jobs):
    assignment = find_assignment(str(folder))
    submission = Submission("ada", {"trial.py": code.encode()})
    order = Order(assignment, "ada", lambda: submission, "tests", tuple(assignment.tests), stops_when_decided=True)
    return grade([order], Sandbox(required=False), jobs)[0]


@pytest.mark.parametrize(("threshold", "later", "jobs"), [(100, "skipped", 1), (100, "skipped", 2), (75, "wrong", 1)])
def test_seeds_are_skipped_only_once_the_points_are_lost(make_assignment, threshold, later, jobs):
    report = graded(make_assignment(CHECKS, EVERY_SEED.format(threshold)), "def main(seed): return 0", jobs)
    assert verdicts(report) == {"seed_1": "wrong", "seed_2": later, "seed_3": later, "style": "passed"}
    assert report.points == 0


@pytest.mark.timeout(60)
def test_seeds_that_are_still_running_are_not_waited_for(make_assignment, grade_code):
    folder = make_assignment(CHECKS.partition("\n\n")[0], EVERY_SEED.format(100))
    [first] = grade_code(folder, "def main(seed): raise ValueError(seed)", ["seed_1"]).test_results
    first_seed = first.message.split()[-1]
    code = f"import time\ndef main(seed):\n    time.sleep(0 if seed == {first_seed} else 90)\n    return 0"
    assert verdicts(graded(folder, code, jobs=2))["seed_2"] == "skipped"


def test_stored_outcomes_are_not_reused_once_the_skipped_seeds_count(make_assignment):
    assignments = [find_assignment(str(make_assignment(CHECKS, EVERY_SEED.format(each)))) for each in (100, 90, 50)]
    strict, alike, lenient = (outcome_key(basis_of(each, "tests", True), "work") for each in assignments)
    assert strict == alike != lenient
