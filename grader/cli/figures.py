"""Draw the textbook's figures from the reference learners."""

import argparse
from pathlib import Path

from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="numbers in the book, such as 2.2 (default: all)")
    parser.add_argument("--out", type=Path, default=Path("figures"), metavar="DIR", help="(default: figures)")


def run(options: argparse.Namespace) -> int:
    from reference.figures.registry import FIGURES, save

    for name in options.names:
        if name not in FIGURES:
            raise CannotGrade(f"There is no figure '{name}'. Choose from {', '.join(FIGURES)}.")
    for name in dict.fromkeys(options.names or FIGURES):
        print(save(name, options.out), flush=True)
    return 0
