"""Draw the textbook's figures from the reference learners."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="numbers in the book, such as 2.2 (default: all)")
    parser.add_argument("--out", type=Path, default=Path("figures"), metavar="DIR", help="(default: figures)")


def run(options: argparse.Namespace) -> int:
    from grader.figures.registry import save, selected

    for name in selected(options.names):
        print(save(name, options.out), flush=True)
    return 0
