"""An assignment's own submissions, and what each is meant to earn."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.assignment.catalogue import files_in
from grader.assignment.loading import Assignment, load_assignment
from grader.errors import CannotGrade
from grader.grading.pipeline import Order
from grader.intake.submission import Submission, read_submission
from grader.report import Report
from grader.seeds import practice_secret

EVERYTHING = "everything"  # in a `# fails:` line: the example must score 0
_LABEL = re.compile(r"^[ \t]*#\s*(fails|diagnosis|edition)\s*:(.*)$", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    """Comment lines in the file give its labels: `# fails: TEST, TEST`, `# diagnosis: NAME` and `# edition: YEAR`."""

    name: str
    path: Path
    assignment: Assignment  # in the example's edition
    kind: Literal["right", "wrong"]
    fails: tuple[str, ...] = ()
    diagnosis: str | None = None

    def read(self) -> Submission:
        return read_submission(self.path, self.name, with_neighbours=True)

    def order(self, secret_number: int) -> Order:
        return Order(
            self.assignment, self.name, self.read, practice_secret(secret_number), tuple(self.assignment.tests)
        )

    def complaint(self, report: Report) -> str | None:
        """How the report differs from what the example is meant to earn."""
        failed = [result for result in report.test_results if result.verdict != "passed"]
        if report.points is None:
            return "breaks the grader: " + next(result.message for result in failed if result.score is None)
        if self.kind == "right":
            return f"fails {failed[0].test_name}: {failed[0].message}" if failed else None
        if report.points >= report.max_points:
            return "keeps full points"
        if self.fails == (EVERYTHING,):
            return "earns something" if report.score else None
        if report.init_failed:
            return f"does not even load: {report.initiation_outputs}"
        for name in self.fails:
            if not any(self.assignment.tests[result.test_name].answers_to(name) for result in failed):
                return f"passes {name}, which it is meant to fail"
        named = {result.diagnosis_name for result in failed if result.diagnosis_name}
        if self.diagnosis and named != {self.diagnosis}:
            return f"is diagnosed as {', '.join(sorted(named)) or 'nothing'}, not as {self.diagnosis}"
        return None


def solution_of(assignment: Assignment) -> Example:
    return Example("solution.py", assignment.file("solution.py"), assignment, "right")


def examples_of(assignment: Assignment) -> list[Example]:
    """In the current edition, all of them, each in the edition that it names. In another, only those that name it."""
    template = Example("template.py", assignment.file("template.py"), assignment, "wrong", (EVERYTHING,))
    examples = [solution_of(assignment), template] if assignment.edition is None else []
    # An example replaces an inherited one of the same name.
    for folder_name, kind in (("accepted", "right"), ("wrong", "wrong")):
        folders = [inner for outer in reversed(assignment.folders) for inner in files_in(outer, folder_name)]
        paths = {f"{folder_name}/{path.name}": path for folder in folders for path in files_in(folder, "*.py")}
        read = [_read(assignment, name, path, kind) for name, path in sorted(paths.items())]  # type: ignore[arg-type]
        examples += [example for example in read if assignment.edition in (None, example.assignment.edition)]
    if not examples:
        raise CannotGrade(f"No example has a line `# edition: {assignment.edition}`. Verify {assignment.folder.name}.")
    return examples


def _read(assignment: Assignment, name: str, path: Path, kind: Literal["right", "wrong"]) -> Example:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    labels = {key.lower(): value.strip() for key, value in _LABEL.findall(text)}
    fails = tuple(re.findall(r"[^\s,;]+", labels.get("fails", "").lower()))
    try:
        assignment = load_assignment(assignment.folder, labels.get("edition"))
        for test in set(fails) - {EVERYTHING}:
            assignment.tests_named(test)
    except CannotGrade as error:
        raise CannotGrade(f"{path}: {error}") from error
    return Example(name, path, assignment, kind, fails, labels.get("diagnosis", "").lower() or None)
