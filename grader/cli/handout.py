"""Make the repository that students get: the task, the template, the public tests and the checker."""

import argparse
from pathlib import Path

from grader.cli import options as shared
from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="a bundled name or a folder")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument(
        "--with-reference",
        action="store_true",
        help="for self-study: ship the full public tests, with the learners and answers that they need",
    )
    parser.add_argument(
        "--preview", action="store_true", help="show what the handout makes of each example, the wrong ones too"
    )
    shared.add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from grader.assignment.loading import find_assignment
    from grader.authoring.packing.filling import write_files
    from grader.authoring.packing.handout import make_handout
    from grader.authoring.packing.preview import describe_recording, preview, try_on_right_work

    if not (options.out or options.preview):
        raise CannotGrade("Name a folder for the handout with --out, or only try it with --preview.")
    # What is already there could be overwritten, or could be a solution that would go out with the handout.
    if options.out and any(path.name != ".git" for path in options.out.glob("*")):
        raise CannotGrade(f"{options.out} is not empty. Choose a new folder.")
    assignment = find_assignment(options.assignment)
    handout = make_handout(assignment, options.with_reference)
    print(*describe_recording(handout.recording), sep="\n")
    tried = (preview if options.preview else try_on_right_work)(assignment, handout, options.jobs)
    if options.preview:
        print(tried)
    if objection := tried.objection():
        print(objection)
        return 1
    if options.out:
        write_files(options.out, handout.files)
        print(f"Made {options.out}. In it, students run `pip install -r requirements.txt` and then `rlgrade check`.")
    return 0
