"""Grades each mutant of the solution. One that keeps full points is either still right, or shows a gap in the tests."""

import functools
from dataclasses import dataclass, replace
from importlib.util import decode_source
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.authoring.examples import solution_of
from grader.authoring.mutants import Mutant, mutants_of
from grader.errors import CannotGrade
from grader.grading.pipeline import grade
from grader.sandbox.launcher import Sandbox
from grader.submission.notebooks.cells import Place
from grader.submission.sources import Source, source_of
from grader.submission.submission import Submission


@dataclass(frozen=True)
class Mutation:
    count: int
    survivors: list[Mutant]
    broke_the_grader: list[Mutant]
    solution: Source

    def place_of(self, mutant: Mutant) -> Place:
        return self.solution.place(self.solution.line_in_whole(mutant.line))


def mutate(assignment: Assignment, jobs: int | None) -> Mutation:
    solution = solution_of(assignment)
    original = solution.read()

    source, template = (_source(assignment, path) for path in (solution.path, assignment.program("template")))

    def mutated(mutant: Mutant) -> Submission:
        name = f"{source.stem}.py"  # the mutant of a notebook is its excerpt, as a plain file
        return replace(original, files=original.files | {name: mutant.source.encode()}, chosen=name)

    try:
        mutants = mutants_of(decode_source(source.code), decode_source(template.code))
    except (SyntaxError, ValueError) as error:
        raise CannotGrade(f"{source.file} and {template.file} must both be valid Python: {error}") from error
    if not mutants:
        raise CannotGrade("There is nothing to mutate. Only functions that differ from the template's are changed.")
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
    return Mutation(len(mutants), alive, broken, source)


def _source(assignment: Assignment, path: Path) -> Source:
    spec = assignment.spec
    source = source_of(path.name, path.read_bytes(), spec.entries, as_notebook=spec.is_notebook)
    if source.damage:
        raise CannotGrade(source.damage)
    return source
