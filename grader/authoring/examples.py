"""An assignment's own submissions, and what each is meant to earn."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.assignment.loading import Assignment, find_assignment
from grader.errors import CannotGrade
from grader.intake.files import is_python
from grader.report import Report
from grader.text import suggestion

EVERYTHING = "everything"  # in a `# fails:` line: the example must score 0
_LABEL = re.compile(r"^#\s*(fails|diagnosis|edition)\s*:(.*)$", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    """Comment lines in the file give its labels: `# fails: TEST, TEST`, `# diagnosis: NAME` and `# edition: YEAR`."""

    name: str
    path: Path
    assignment: Assignment  # in the example's edition
    kind: Literal["right", "wrong"]
    fails: tuple[str, ...] = ()
    diagnosis: str | None = None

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


def examples_of(assignment: Assignment) -> list[Example]:
    folder = assignment.folder
    examples = [_read(assignment, folder / "solution.py", "right")]
    examples += [_read(assignment, path, "right") for path in _python_files(folder / "accepted")]
    examples.append(Example("template.py", folder / "template.py", assignment, "wrong", (EVERYTHING,)))
    examples += [_read(assignment, path, "wrong") for path in _python_files(folder / "wrong")]
    return [example for example in examples if assignment.edition in (None, example.assignment.edition)]


def _python_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if is_python(path.name))


def _read(assignment: Assignment, path: Path, kind: Literal["right", "wrong"]) -> Example:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    labels = {key.lower(): value.strip() for key, value in _LABEL.findall(text)}
    edition = labels.get("edition")
    assignment = find_assignment(f"{assignment.folder}@{edition}" if edition else str(assignment.folder))
    fails = tuple(labels.get("fails", "").replace(",", " ").split())
    for name in fails:
        if name != EVERYTHING and not any(case.answers_to(name) for case in assignment.tests.values()):
            raise CannotGrade(f"{path}: `# fails: {name}` names no test. {suggestion(name, assignment.tests)}")
    name = path.name if path.parent.name not in ("accepted", "wrong") else f"{path.parent.name}/{path.name}"
    return Example(name, path, assignment, kind, fails, labels.get("diagnosis"))
