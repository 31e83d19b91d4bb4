"""Make the repository that students get: the task, the template, the public tests and the grader."""

import argparse
from pathlib import Path

from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="a bundled name or a folder")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")


def run(options: argparse.Namespace) -> int:
    from grader.assignment.loading import find_assignment
    from grader.authoring.packing.filling import write_files
    from grader.authoring.packing.handout import handout_files

    # What is already there could be overwritten, or could be a solution that would go out with the handout.
    if any(path.name != ".git" for path in options.out.glob("*")):
        raise CannotGrade(f"{options.out} is not empty. Choose a new folder.")
    write_files(options.out, handout_files(find_assignment(options.assignment)))
    print(f"Made {options.out}. In it, students run `pip install -r requirements.txt` and then `rlgrade check`.")
    return 0
