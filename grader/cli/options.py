"""Options that several commands take."""

import argparse
from pathlib import Path


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least 1")
    return int(text)


def add_assignment(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-a", "--assignment", help="a bundled name or a folder; NAME@2020 picks an edition")


def add_results_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("grades"), metavar="DIR", help="for results (default: grades)")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--jobs", type=count, metavar="N", help="tests to run at once (default: one for each core)"
    )
