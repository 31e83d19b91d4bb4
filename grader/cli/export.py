"""Make an autograder for Gradescope or a judge for ReCodEx."""

import argparse
import math
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("platform", type=str.lower, choices=["gradescope", "recodex"])
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="a bundled name or a folder")
    parser.add_argument("--out", type=Path, metavar="PATH", help="the .zip to write, or its folder (default: here)")
    parser.add_argument("--unconfined", action="store_true", help="grade even if the platform cannot confine code")


def run(options: argparse.Namespace) -> int:
    from grader.assignment.loading import find_assignment
    from grader.authoring.packing import exports
    from grader.seeds import class_secret

    assignment = find_assignment(options.assignment)
    export = exports.gradescope if options.platform == "gradescope" else exports.recodex
    content = export(assignment, class_secret(), options.unconfined)
    path, name = options.out or Path(), f"{assignment.name}-{options.platform}.zip"
    path = path if path.suffix.lower() == ".zip" else path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb", opener=lambda file, flags: os.open(file, flags, 0o600)) as stream:
        stream.write(content)
    print(f"Wrote {path}. It holds the hidden tests and the secret, so keep it from students.")
    if options.platform == "gradescope":
        minutes = math.ceil(exports.longest_seconds(assignment, assignment.tests) / 60)
        print(f"In Gradescope, set {assignment.spec.points} points, and a timeout of at least {minutes} minutes.")
    return 0
