"""Make an autograder for Gradescope or a judge for ReCodEx."""

import argparse
import os
import tempfile
from pathlib import Path

from grader.cli.options import count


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
    print(*export.advice, sep="\n")
    return 0


def _write_for_owner(path: Path, content: bytes) -> None:
    """Puts a new file in its place, since an existing one would keep its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_bytes(content)
        os.replace(draft, path)
