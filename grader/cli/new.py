"""Start an assignment of your own, from a small one that already verifies."""

import argparse
import json
import shlex
import shutil
from pathlib import Path

from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="NAME", help="the folder to create; its name is the assignment's")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--from", dest="source", metavar="BUNDLED", help="start from a copy of this assignment")
    start.add_argument(
        "--driver",
        choices=["class", "function", "own_env"],
        help="start from an audit of a class, of a function that gets an environment, or of one that builds its own",
    )


def run(options: argparse.Namespace) -> int:
    from grader import authoring
    from grader.assignment.catalogue import SPEC_FILE, file_in
    from grader.assignment.layers import locate
    from grader.assignment.loading import load_assignment
    from grader.settings_file import plain_key, read_toml

    scaffold = Path(authoring.__file__).parent / "scaffold" / (options.driver or "plain")
    source, edition = locate(options.source) if options.source else (scaffold, None)
    if edition:
        raise CannotGrade(f"A copy keeps all editions. Leave out '@{edition}', and add it when you grade.")
    if options.folder.exists():
        raise CannotGrade(f"{options.folder} already exists. Choose another name.")
    assignment = load_assignment(source, None)
    if len(assignment.folders) > 1:
        raise CannotGrade(f"{options.source} extends another assignment. Extend it in turn, or copy that one.")
    _copy(source, options.folder)
    # The copy's task.md names the student's file, which would otherwise follow the new folder.
    settings = file_in(options.folder, SPEC_FILE)
    if options.source and settings and "file" not in map(plain_key, read_toml(settings)):
        line = f"file = {json.dumps(assignment.spec.file, ensure_ascii=False)}\n"
        settings.write_text(line + settings.read_text(encoding="utf-8-sig"), encoding="utf-8")
    for shared in assignment.shared_folders:
        target = options.folder.parent / shared.name
        if target.exists():
            print(f"It imports the shared folder {target}, which was there already and is unchanged.")
        else:
            _copy(shared, target)
            print(f"Made {target}, a shared folder that it imports.")
    command = shlex.join(["rlgrade", "verify", str(options.folder)])
    print(f"Made {options.folder}. Edit its files, and run `{command}` after each change.")
    return 0


def _copy(source: Path, target: Path) -> None:
    """File by file, since `copytree` would carry over the permissions of a read-only installation."""
    for path in [path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts]:
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
