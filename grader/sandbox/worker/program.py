"""The submission as a function in the student's process sees it. See `Student.run`."""

import argparse
import os
import pickle
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from grader.assignment.offered import Offered
from grader.sandbox import wire
from grader.sandbox.worker.offering import offer_modules
from grader.sandbox.worker.output import Output

MODULE_NAME = "__recodex__"  # not __main__, so that the script block does not run


class Unusable(Exception):
    """The submission lacks something that the assignment needs. The message is shown as it is."""


def command_line(flags: Mapping[str, Any]) -> list[str]:
    """True is a bare flag and False is none. Whole numbers go without `.0`, which `type=int` would refuse."""
    return [
        f"--{name}" if value is True else f"--{name}={str(value).removesuffix('.0')}"
        for name, value in flags.items()
        if value is not False
    ]


class Program:
    def __init__(self, channel: wire.Channel, folder: Path) -> None:
        self.folder = folder
        self.output = Output()
        self.module = ModuleType(MODULE_NAME)
        self._channel = channel

    def load(
        self, files: Mapping[str, bytes], entry: str, names: Sequence[str], offered: Offered, output_mb: float
    ) -> None:
        """Lays out the files and imports `entry`, as ReCodEx does."""
        self.output.limit_mb = output_mb
        path = self.folder / entry
        self._move_in(files, path.parent)
        os.chdir(path.parent)
        sys.argv = [path.name]
        sys.path.insert(0, str(path.parent))
        sys.dont_write_bytecode = True
        offer_modules(offered, self.folder, path.parent)
        self.module.__file__ = str(path)
        sys.modules[MODULE_NAME] = self.module
        self._execute(files[entry], path, names)
        if tuple(names) == ("main",) and not hasattr(self.module, "main"):
            raise Unusable(
                "The file defines no `main` function. Start from the template: a plain script, as the course used up "
                "to 2019, cannot be graded."
            )

    def _execute(self, code: bytes, path: Path, names: Sequence[str]) -> None:
        """Runs the solution's top level in `self.module`. `names` are those that the assignment grades."""
        exec(compile(code, path, "exec", dont_inherit=True), vars(self.module))

    def _move_in(self, files: Mapping[str, bytes], working_folder: Path) -> None:
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        tempfile.tempdir = os.environ["TMPDIR"] = os.environ["HOME"] = str(self.folder)
        sys.stdout = sys.stderr = self.output.stream
        sys.modules["__main__"] = self.module  # what a student pickled from their script names its classes so
        sys.breakpointhook = lambda *args, **kwargs: None
        # Unconfined code could read the reference all the same, but it should not pass here and fail when graded.
        if PathFinder.find_spec("reference", [str(working_folder)]) is None:
            sys.modules["reference"] = None  # type: ignore[assignment]

    def attribute(self, name: str) -> Any:
        """A function, class or other name that the student's file must define."""
        if not hasattr(self.module, name):
            raise Unusable(f"The file does not define `{name}` at its top level. See the template.")
        return getattr(self.module, name)

    def call(self, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        return self.attribute(name)(*arguments, **keywords)

    def main(self, flags: Mapping[str, Any], *arguments: Any) -> Any:
        """Calls `main(*arguments, args)`."""
        return self.attribute("main")(*arguments, self.arguments(flags))

    def arguments(self, flags: Mapping[str, Any]) -> argparse.Namespace:
        """The `args` that the student's own `parser` makes of `flags` and `--recodex`."""
        parser = self.attribute("parser")
        if not isinstance(parser, argparse.ArgumentParser):
            raise Unusable("`parser` must be an argparse.ArgumentParser. See the template.")
        parser.error = _refuse_flags  # type: ignore[method-assign]
        flags = {**flags, "recodex": True}
        # A flag that the student removed is set directly; argparse would refuse it, or take it for an abbreviation.
        declared = {name: value for name, value in flags.items() if f"--{name}" in parser._option_string_actions}
        removed = {name: value for name, value in flags.items() if name not in declared}
        return parser.parse_args(command_line(declared), argparse.Namespace(**removed))

    def ask(self, question: Any) -> Any:
        """Puts plain data to the `answer` function of the judge's `Student.run`, and returns its reply."""
        self._channel.send(wire.encode(wire.Asked(question)))
        return pickle.loads(self._channel.receive())


def _refuse_flags(message: str) -> NoReturn:
    raise Unusable(f"Your `parser` refused the grader's flags: {message}")
