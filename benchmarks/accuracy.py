"""Measures how often rlgrade fails correct solutions, catches faulty ones, and names their mistakes.

Prints Markdown tables. The exit status is 1 if a target is missed.
"""

import argparse
import os
import sys

import accuracy_methods
import accuracy_rates
from accuracy_study import Study, Table

from grader.assignment.catalogue import bundled_names
from grader.errors import CannotGrade

PARTS = {
    "false-fails": accuracy_rates.false_fails,
    "budget": accuracy_rates.loose_budget,
    "power": accuracy_rates.power,
    "diagnosis": accuracy_rates.diagnosis,
    "curve": accuracy_rates.epsilon_curve,
    "methods": accuracy_methods.side_by_side,
}
THRESHOLDS = ("monte_carlo", "q_learning", "q_learning_tiles")  # these judge a return, and promise no false-fail rate
AUDITED = [name for name in bundled_names() if name not in THRESHOLDS]


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the full size, such as 0.03")
    parser.add_argument(
        "-a",
        "--assignment",
        action="append",
        choices=AUDITED,
        metavar="NAME",
        help="only this one; may be repeated (curve and methods are always about bandits)",
    )
    parser.add_argument("-j", "--jobs", type=int, help="processes (default: one for each core)")
    parser.add_argument("--secret", default="accuracy", help="all secrets of the run derive from it")
    args = parser.parse_args()
    if unknown := [part for part in args.parts if part not in PARTS]:
        parser.error(f"there is no part '{unknown[0]}'; choose from {', '.join(PARTS)}")
    if not 0 < args.scale <= 100:
        parser.error("--scale must be above 0, and at most 100")
    if args.jobs is not None and args.jobs < 1:
        parser.error("--jobs must be at least 1")
    return args


def markdown(table: Table) -> str:
    rows = [table.columns, ["---"] * len(table.columns), *table.rows]
    lines = ["| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in row) + " |" for row in rows]
    blocks = [f"## {table.title}", table.method, "\n".join(lines), "\n".join(f"- {note}" for note in table.notes)]
    if table.target:
        blocks.append(f"Target: {table.target}. {'Met' if table.met else 'MISSED'}.")
    return "\n\n".join(filter(None, blocks))


def cpu_seconds():
    return sum(os.times()[:4])


def main():
    args = arguments()
    study = Study(tuple(dict.fromkeys(args.assignment or AUDITED)), args.scale, args.secret, args.jobs)
    print(f"# Accuracy, at {args.scale * 100:g}% of the full size\n")
    print("The examples are ours and model-labelled. They are no sample of real students' work.\n", flush=True)
    met = True
    for name in dict.fromkeys(args.parts or PARTS):
        start = cpu_seconds()
        table = PARTS[name](study)
        print(f"{markdown(table)}\n\nThis part took {cpu_seconds() - start:,.0f} CPU seconds.\n", flush=True)
        met &= table.met
    return 0 if met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CannotGrade as error:
        print(error, file=sys.stderr)
        sys.exit(2)
