"""The `rlgrade` command."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType

from grader.errors import CannotGrade
from grader.sandbox.head_start import head_start
from grader.text import printable

_RUN_STUDENT_CODE = ("check", "grade", "verify", "doctor")
_CANNOT_GRADE, _INTERRUPTED = 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def run(arguments: Sequence[str]) -> int:
    runs_student_code = bool(arguments) and arguments[0] in _RUN_STUDENT_CODE
    with head_start() if runs_student_code else nullcontext():
        return _run(arguments)


def _commands() -> dict[str, ModuleType]:
    """Imported here, so that the head start comes first."""
    from grader.cli import catalogue, check, doctor, export, figures, grade, gradebook, handout, new, verify

    if not (Path(__file__).parents[1] / "authoring").is_dir() and Path(__file__).is_file():  # as a handout installs us
        return {"check": check}
    return {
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


def _run(arguments: Sequence[str]) -> int:
    modules = _commands()
    parser = argparse.ArgumentParser(prog="rlgrade", description="Grade reinforcement-learning assignments.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in modules.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    options = parser.parse_args(arguments)
    try:
        return int(modules[options.command].run(options))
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
    # Most objects come from imports and stay for good. Collecting would take a sixth of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
