"""The `rlgrade` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from grader.cli import catalogue, check, doctor, export, figures, grade, gradebook, handout, new, verify
from grader.errors import CannotGrade
from grader.sandbox.head_start import head_start
from grader.text import printable

_COMMANDS = {
    "list": catalogue,
    "check": check,
    "grade": grade,
    "gradebook": gradebook,
    "new": new,
    "verify": verify,
    "handout": handout,
    "export": export,
    "figures": figures,
    "doctor": doctor,
}
_RUN_STUDENT_CODE = ("check", "grade", "verify", "doctor")
_CANNOT_GRADE, _INTERRUPTED = 2, 130


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="rlgrade", description="Grade reinforcement-learning assignments.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    options = parser.parse_args(arguments)
    try:
        with head_start() if options.command in _RUN_STUDENT_CODE else nullcontext():
            return int(_COMMANDS[options.command].run(options))
    except (CannotGrade, OSError) as error:
        print(f"rlgrade: {printable(str(error))}", file=sys.stderr)
        return _CANNOT_GRADE
    except KeyboardInterrupt:
        print("rlgrade: interrupted.", file=sys.stderr)
        return _INTERRUPTED


def main() -> None:
    # The judge's arrays are small, so numpy's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
