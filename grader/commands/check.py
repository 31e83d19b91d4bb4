"""Check one submission against the public tests."""

import argparse
from pathlib import Path

from grader.commands import options as shared
from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a .py file, a folder or a .zip")
    shared.add_assignment(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")
    shared.add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from grader.assignment.loading import find_assignment
    from grader.grading.pipeline import Order, grade
    from grader.intake.submission import read_submission
    from grader.run.launcher import Sandbox
    from grader.seeds import practice_secret

    submission = read_submission(options.path, options.path.resolve().name, with_neighbours=True)
    names = {options.assignment} if options.assignment else submission.named_assignments()
    if len(names) != 1:
        raise CannotGrade(submission.refusal or f"Cannot tell which assignment {options.path} is for. Name it with -a.")
    assignment = find_assignment(names.pop())
    public = tuple(name for name, case in assignment.tests.items() if not case.settings.hidden)
    if not public:
        raise CannotGrade(f"All tests of {assignment.name} are hidden, so there is nothing to check.")
    order = Order(assignment, submission.student, lambda: submission, practice_secret(), public)
    [report] = grade([order], Sandbox(private=(assignment.folder,), required=False), options.jobs)

    if options.format == "json":
        from grader.formats import json

        print(json.render(report), end="")
    else:
        from grader.formats import terminal

        terminal.show(report, terminal.console())
    return {"passed": 0, "grader_error": 2}.get(report.status, 1)
