"""Grades each mutant of the solution. One that keeps full points is either still right, or shows a gap in the tests."""

import functools
from dataclasses import dataclass, replace

from grader.assignment.checks import read_source
from grader.assignment.loading import Assignment
from grader.authoring.examples import solution_of
from grader.authoring.mutants import Mutant, mutants_of
from grader.errors import CannotGrade
from grader.grading.pipeline import grade
from grader.sandbox.launcher import Sandbox
from grader.submission.submission import Submission


@dataclass(frozen=True)
class Mutation:
    count: int
    survivors: list[Mutant]
    broke_the_grader: list[Mutant]


def mutate(assignment: Assignment, jobs: int | None) -> Mutation:
    solution = solution_of(assignment)
    original = solution.read()

    def mutated(mutant: Mutant) -> Submission:
        return replace(original, files=original.files | {solution.path.name: mutant.source.encode()})

    try:
        mutants = mutants_of(*(read_source(assignment.file(name)) for name in ("solution.py", "template.py")))
    except (SyntaxError, ValueError) as error:
        raise CannotGrade(f"solution.py and template.py must both be valid Python: {error}") from error
    if not mutants:
        raise CannotGrade("There is nothing to mutate. Only functions that differ from template.py's are changed.")
    # Test by test, so that a mutant that loops for ever is run once, not once for each test.
    alive, broken = mutants, []
    for test in assignment.tests:
        order = replace(solution.order(0), tests=(test,))
        reports = grade(
            [replace(order, read=functools.partial(mutated, each)) for each in alive], Sandbox(required=False), jobs
        )
        verdicts = [report.test_results[0].verdict for report in reports]
        broken += [each for each, verdict in zip(alive, verdicts, strict=True) if verdict == "grader_error"]
        costs_nothing = assignment.score(dict.fromkeys(assignment.tests, 1.0) | {test: 0.0}) >= 1
        spared = ("passed", "wrong", "crashed", "time", "memory", "skipped") if costs_nothing else ("passed",)
        alive = [each for each, verdict in zip(alive, verdicts, strict=True) if verdict in spared]
    return Mutation(len(mutants), alive, broken)
