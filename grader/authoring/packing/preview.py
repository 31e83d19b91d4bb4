"""Shows an author what a handout holds, and what its tests catch."""

import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from grader.assignment.catalogue import BUNDLED
from grader.assignment.layers import locate
from grader.assignment.loading import Assignment, load_assignment
from grader.authoring.examples import Example, examples_of
from grader.authoring.packing.filling import write_files
from grader.authoring.packing.handout import Handout
from grader.authoring.recording.recorder import Recording
from grader.grading.pipeline import grade
from grader.recorded.records import Rerun
from grader.report import Report
from grader.reports.wording import main_cause
from grader.sandbox.launcher import Sandbox


def describe_recording(recording: Recording | None) -> list[str]:
    if recording is None:
        return ["This handout holds the public tests' code and the reference. Students can copy answers from it."]
    lines = [f"Recorded the public tests: {', '.join(recording.tests)}."]
    if recording.weaker:
        lines.append(f"In a weaker form: {', '.join(recording.weaker)}.")
    lines += [f"Left out: {name}, because {reason}." for name, reason in recording.left_out.items()]
    if names := ", ".join(recording.definitions):
        lines.append(f"These functions and classes run beside the student's code, so students can read them: {names}.")
    return lines


@dataclass(frozen=True)
class Preview:
    reports: list[tuple[Example, Report]]

    def __str__(self) -> str:
        width = max(len(example.name) for example, _ in self.reports)
        lines = [f" {example.name:{width}}  {_outcome(example, report)}" for example, report in self.reports]
        caught = [_is_caught(example, report) for example, report in self.reports if example.kind == "wrong"]
        lines.append(f"The handout catches {sum(caught)} of {len(caught)} wrong examples.")
        return "\n".join(lines)

    def objection(self) -> str:
        """Why the handout must not go out. Empty if it may."""
        failures = [
            f"{example.name} ({', '.join(each.test_name for each in report.test_results if each.verdict != 'passed')})"
            for example, report in self.reports
            if example.kind == "right" and _fails(report)
        ]
        if not failures:
            return ""
        return (
            f"It fails right work: {', '.join(failures)}. So no handout was made. "
            "Hide those tests, or write them with `for_all`."
        )


def _fails(report: Report) -> bool:
    return any(result.verdict != "passed" for result in report.test_results)


def _is_caught(example: Example, report: Report) -> bool:
    """An example may leave out the functions that its mistake is not in. To crash on those is not to be caught."""
    is_wrong = any(result.verdict == "wrong" for result in report.test_results)
    return is_wrong or (_fails(report) and not example.not_failed(report))


def _outcome(example: Example, report: Report) -> str:
    if example.kind == "right":
        return f"FAILS   {main_cause(report)}" if _fails(report) else "passes"
    return f"caught  {main_cause(report)}" if _is_caught(example, report) else "MISSED"


def preview(assignment: Assignment, handout: Handout, jobs: int | None = None) -> Preview:
    """With the examples of the handout's edition."""
    examples = [each for each in examples_of(assignment) if each.assignment.edition == assignment.edition]
    return _tried(handout, examples, (), jobs)


def try_on_right_work(assignment: Assignment, handout: Handout, jobs: int | None = None) -> Preview:
    """The part of a preview that no handout should go without. It leaves out the tests that are grading's own."""
    recorded = handout.recording.tests if handout.recording else {}
    exact = [name for name, test in recorded.items() if all(isinstance(item, Rerun) for item in test.items)]
    # That takes several times as long as the recording, and the bundled assignments have been through it.
    if len(exact) == len(recorded) or assignment.folder.parent == BUNDLED:
        return Preview([])
    examples = examples_of(load_assignment(assignment.folder, None))
    right = [each for each in examples if each.kind == "right" and each.assignment.edition == assignment.edition]
    return _tried(handout, right, exact, jobs)


def _tried(handout: Handout, examples: list[Example], families_left_out: Collection[str], jobs: int | None) -> Preview:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), handout.files)
        theirs = load_assignment(*locate(handout.reference, Path(folder)))
        tests = tuple(name for name in theirs.public_tests if theirs.tests[name].family not in families_left_out)
        orders = [replace(each.order(0), assignment=theirs, tests=tests) for each in examples]
        reports = grade(orders, Sandbox(private=theirs.private_folders, required=False), jobs)
    return Preview(list(zip(examples, reports, strict=True)))
