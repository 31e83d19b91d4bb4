"""Prints a verification: examples against tests, then the problems."""

from rich.console import Console
from rich.text import Text

from grader.authoring.mutation import Mutation
from grader.authoring.verification import Verification
from grader.report import TestResult
from grader.reports import terminal
from grader.text import printable

_MARKS = {"passed": ".", "wrong": "W", "crashed": "C", "time": "T", "memory": "M", "skipped": "-", "grader_error": "!"}


def show_verification(verification: Verification, console: Console) -> None:
    tests = list(verification.assignment.tests)
    table = terminal.new_table("Example", *(str(number + 1) for number in range(len(tests))), "Points", "Diagnosis")
    table.columns[0].no_wrap = True
    table.padding = (0, 0, 0, 1)
    for name, reports in verification.reports.items():
        results = [result for report in reports for result in report.test_results]
        cells = [_cell([result for result in results if result.test_name == test]) for test in tests]
        points = sorted({report.points for report in reports if report.points is not None})
        named = dict.fromkeys(result.diagnosis_name for result in results if result.diagnosis_name)
        table.add_row(Text(name), *cells, ", ".join(map(str, points)), Text(", ".join(named)))
    console.print(Text(verification.assignment.name, "bold"), table)
    console.print("Tests: " + ", ".join(f"{number + 1} {test}" for number, test in enumerate(tests)))
    console.print("Marks: " + ", ".join(f"{mark} {verdict}" for verdict, mark in _MARKS.items()), style="dim")
    for note in verification.notes:
        console.print(note, soft_wrap=True)
    for problem in verification.problems:
        console.print(Text(f"Problem: {printable(problem)}", "red"), soft_wrap=True)
    verdict = "is not sound" if verification.problems else "is sound"
    console.print(Text(f"{verification.assignment.name} {verdict}.\n", "bold"))


def show_mutation(mutation: Mutation, console: Console) -> None:
    for fate, mutants in (("keeps full points", mutation.survivors), ("breaks the grader", mutation.broke_the_grader)):
        for mutant in mutants:
            console.print(Text(f"This mutant of {mutation.place_of(mutant)}, {fate}:", "bold"))
            for line in mutant.diff.splitlines():
                console.print(Text(line, "green" if line.startswith("+") else "red"), soft_wrap=True)
    console.print(Text(f"{len(mutation.survivors)} of {mutation.count} mutants keep full points.", "bold"))
    if mutation.survivors:
        console.print("Read each one. If it is not still right, sharpen a test, and add the mutant to wrong/.")


def _cell(results: list[TestResult]) -> Text:
    """Where secrets disagree, the mark is followed by how many of them failed."""
    failed = [result for result in results if result.verdict != "passed"]
    if not failed:
        return Text(_MARKS["passed"] if results else "", "green")
    return Text(_MARKS[failed[0].verdict] + (str(len(failed)) if len(failed) < len(results) else ""), "red")
