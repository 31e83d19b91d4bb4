"""An assignment's own submissions, and what each is meant to earn."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.assignment.catalogue import files_in
from grader.assignment.checks import read_source
from grader.assignment.loading import Assignment, load_assignment
from grader.errors import CannotGrade
from grader.grading.pipeline import Order
from grader.report import Report
from grader.seeds import practice_secret
from grader.settings_file import plain_key
from grader.submission.notebooks.cells import is_notebook
from grader.submission.sources import source_of
from grader.submission.submission import Submission, read_submission

Kind = Literal["right", "wrong"]

_FOLDERS: dict[str, Kind] = {"accepted": "right", "wrong": "wrong"}
EVERYTHING = "everything"  # in a `# fails:` line: the example must score 0
_LABELS = ("fails", "diagnosis", "edition")
_WHY_UNNAMED = "Either that mistake's model does not fit, or another fits as well."
_COMMENT = re.compile(r"^[^\S\n]*#+[^\S\n]*(\w+)[^\S\n]*:(.*)$", re.MULTILINE)
_TEST_NAME = re.compile(r"[^\s,;\[]+(?:\[.*?\](?=[\s,;.]|$))?")  # a parametrised test has its case in brackets


@dataclass(frozen=True)
class Example:
    """Comment lines in the file give its labels: `# fails: TEST, TEST`, `# diagnosis: NAME` and `# edition: YEAR`."""

    name: str
    path: Path
    assignment: Assignment  # in the example's edition
    kind: Kind
    fails: tuple[str, ...] = ()
    diagnosis: str | None = None

    def read(self) -> Submission:
        megabytes = self.assignment.spec.limits.submission_mb
        return read_submission(self.path, self.name, with_neighbours=True, megabytes=megabytes)

    def order(self, secret_number: int) -> Order:
        secret, tests = practice_secret(secret_number), tuple(self.assignment.tests)
        # A solution plays every seed, for its pass rate. A wrong example has proved itself once it has lost all points.
        return Order(self.assignment, self.name, self.read, secret, tests, stops_when_decided=self.kind == "wrong")

    def not_failed(self, report: Report) -> list[str]:
        """The tests that it is meant to fail, and did not."""
        failed = [self.assignment.tests[each.test_name] for each in report.test_results if each.verdict != "passed"]
        return [name for name in self.fails if name != EVERYTHING and not any(case.answers_to(name) for case in failed)]

    def complaint(self, report: Report) -> str | None:
        """How the report differs from what the example is meant to earn."""
        failed = [result for result in report.test_results if result.verdict != "passed"]
        if report.points is None:
            return "breaks the grader: " + next(result.message for result in failed if result.score is None)
        if self.kind == "right":
            return f"fails {failed[0].test_name}: {failed[0].message}" if failed else None
        # An assignment that extends another may give a test no weight, and so excuse what that test catches.
        excused = not self.path.is_relative_to(self.assignment.folder) and not any(
            self.assignment.tests[result.test_name].settings.weight for result in failed
        )
        if report.points >= report.max_points and not (failed and excused):
            return "keeps full points"
        if self.fails == (EVERYTHING,):
            return "earns something" if report.score else None
        if report.init_failed:
            return f"does not even load: {report.initiation_outputs}"
        if missed := self.not_failed(report):
            return f"passes {missed[0]}, which it is meant to fail"
        named = {plain_key(result.diagnosis_name) for result in failed if result.diagnosis_name}
        if self.diagnosis and named != {self.diagnosis}:
            complaint = f"is diagnosed as {', '.join(sorted(named)) or 'nothing'}, not as {self.diagnosis}"
            return complaint if named else f"{complaint}. {_WHY_UNNAMED}"
        return None


def solution_of(assignment: Assignment) -> Example:
    path = assignment.program("solution")
    return Example(path.name.lower(), path, assignment, "right")


def examples_of(assignment: Assignment) -> list[Example]:
    """In the current edition, all of them, each in the edition that it names. In another, only those that name it."""
    path = assignment.program("template")
    template = Example(path.name.lower(), path, assignment, "wrong", (EVERYTHING,))
    examples = [solution_of(assignment), template] if assignment.edition is None else []
    found: list[tuple[str, Path]] = []
    for outer in reversed(assignment.folders):
        own = [(name, path) for name in _FOLDERS for inner in files_in(outer, name) for path in _programs_in(inner)]
        # An example replaces an inherited one of the same name, whichever folder that was in.
        found = [pair for pair in found if pair[1].name not in {path.name for _, path in own}] + own
    for folder, path in sorted(found, key=lambda pair: (pair[0], pair[1].name)):
        example = _read(assignment, f"{folder}/{path.name}", path, _FOLDERS[folder])
        if assignment.edition in (None, example.assignment.edition):
            examples.append(example)
    if not examples:
        raise CannotGrade(f"No example has a line `# edition: {assignment.edition}`. Verify {assignment.folder.name}.")
    return examples


def _programs_in(folder: Path) -> list[Path]:
    return files_in(folder, "*.py") + files_in(folder, "*.ipynb")


def _text_of(path: Path) -> str:
    """Of a notebook, only the code cells: `# Diagnosis: ...` in Markdown is a heading."""
    if not is_notebook(path.name):
        return read_source(path)
    source = source_of(str(path), path.read_bytes())
    if source.damage:
        raise CannotGrade(source.damage)
    return source.whole.decode()


def _read(assignment: Assignment, name: str, path: Path, kind: Kind) -> Example:
    text = _text_of(path)
    try:
        labels = _labels_in(text)
        if kind == "right" and (labels["fails"] or labels["diagnosis"]):
            raise CannotGrade("An accepted example fails nothing. Move it to wrong/, or take its labels out.")
        fails = tuple(plain_key(test.strip(".`'\"")) for test in _TEST_NAME.findall(labels["fails"]) if test != ".")
        assignment = load_assignment(assignment.folder, labels["edition"].rstrip(".") or None)
        for test in fails:
            if test != EVERYTHING:
                assignment.tests_named(test)
    except CannotGrade as error:
        raise CannotGrade(f"{path}: {error}") from error
    fails = (EVERYTHING,) if EVERYTHING in fails else fails
    return Example(name, path, assignment, kind, fails, plain_key(labels["diagnosis"].rstrip(".")) or None)


def _labels_in(text: str) -> dict[str, str]:
    """A label may be given on several lines. A misspelt one is refused, since it would leave its claim unchecked."""
    labels = dict.fromkeys(_LABELS, "")
    for written, value in _COMMENT.findall(text):
        if (key := written.lower()) in labels:
            labels[key] = f"{labels[key]} {value}".strip()
        elif near := difflib.get_close_matches(key, _LABELS, cutoff=0.81):
            raise CannotGrade(f"There is no label '# {written}:'. Did you mean '# {near[0]}:'?")
    return labels
