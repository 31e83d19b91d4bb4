"""Make an autograder for Gradescope or a judge for ReCodEx."""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import count
from grader.errors import CannotGrade

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("platform", type=str.lower, choices=["gradescope", "recodex"])
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="a bundled name or a folder")
    parser.add_argument("--out", type=Path, metavar="PATH", help="the .zip to write, or its folder (default: here)")
    parser.add_argument("--unconfined", action="store_true", help="grade even if the platform cannot confine code")
    # The defaults are those of ReCodEx's sample configuration.
    workers = parser.add_argument_group("the most that your ReCodEx workers allow for a test")
    workers.add_argument("--worker-seconds", type=count, default=30, metavar="N", help="default: %(default)s")
    workers.add_argument("--worker-memory", type=count, default=1024, metavar="MB", help="default: %(default)s")


def run(options: argparse.Namespace) -> int:
    from grader.assignment.loading import find_assignment
    from grader.authoring.packing import exports
    from grader.seeds import class_secret

    assignment = find_assignment(options.assignment)
    if options.platform == "gradescope":
        export = exports.gradescope(assignment, class_secret(), options.unconfined)
    else:
        worker = exports.Allowance(options.worker_seconds, options.worker_memory)
        export = exports.recodex(assignment, class_secret(), options.unconfined, worker)
    path, name = options.out or Path(), f"{assignment.name}-{options.platform}.zip"
    path = path if path.suffix.lower() == ".zip" else path / name
    _write_for_owner(path, export.archive)
    print(f"Wrote {path}. It holds the hidden tests and the secret, so keep it from students.")
    print(*export.advice, *_unlike_the_course(assignment), sep="\n")
    return 0


def _unlike_the_course(assignment: "Assignment") -> Iterator[str]:
    """An export takes nothing from the course file here, so the platform's grades could differ from the course's."""
    from grader.classroom.rules.course import COURSE_FILE, read_course

    try:
        task = read_course(COURSE_FILE).find_task(assignment.name) if COURSE_FILE.is_file() else None
    except CannotGrade as error:
        yield f"The export was not compared with the course file. {error}"
        return
    if task and task.source and Path(task.source) != assignment.folder.parent / assignment.name:
        yield f"{COURSE_FILE} grades {task.key} with {task.source}. For the same tests, export that instead."
    elif task and task.points != assignment.spec.points:
        yield (
            f"{COURSE_FILE} gives {task.key} {task.points} points, but an export has the assignment's own "
            f"{assignment.spec.points}. To make them agree, export a folder whose assignment.toml has "
            f"`points = {task.points}`. That may be one that only `extends` this assignment."
        )


def _write_for_owner(path: Path, content: bytes) -> None:
    """Puts a new file in its place, since an existing one would keep its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_bytes(content)
        os.replace(draft, path)
