"""Start an assignment of your own, from a small one that already verifies."""

import argparse
import shutil
from pathlib import Path

from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="NAME", help="the folder to create; its name is the assignment's")
    parser.add_argument("--from", dest="source", metavar="BUNDLED", help="start from a copy of this assignment")


def run(options: argparse.Namespace) -> int:
    from grader import authoring
    from grader.assignment.layers import locate

    source, edition = locate(options.source) if options.source else (Path(authoring.__file__).parent / "scaffold", None)
    if edition:
        raise CannotGrade(f"A copy keeps all editions. Leave out '@{edition}', and add it when you grade.")
    if options.folder.exists():
        raise CannotGrade(f"{options.folder} already exists. Choose another name.")
    shutil.copytree(source, options.folder, ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copyfile)
    print(f"Made {options.folder}. Edit its files, and run `rlgrade verify {options.folder}` after each change.")
    return 0
