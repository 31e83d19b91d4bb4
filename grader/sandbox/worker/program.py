"""The submission as a function in the student's process sees it. See `Student.run`."""

import argparse
import os
import pickle
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from grader.assignment.offered import Offered
from grader.sandbox import wire
from grader.sandbox.worker.allowances import make_allowances
from grader.sandbox.worker.arguments import namespace_for
from grader.sandbox.worker.notebook import NotebookRun
from grader.sandbox.worker.offering import offer_modules
from grader.sandbox.worker.output import Output
from grader.sandbox.worker.own_modules import OwnModules
from grader.sandbox.worker.rehearsal import rehearse_guards
from grader.sandbox.worker.shared_code import NOT_SHARED, SharedCode
from grader.submission.notebooks.excerpt import Excerpt

MODULE_NAME = "__recodex__"  # not __main__, so that the script block does not run


class Unusable(Exception):
    """The submission lacks something that the assignment needs. The message is shown as it is."""


class Program:
    """The student's loaded file, which a function that you give to `test.student.run` gets as its first argument.

    `program.attribute("Agent")` gives a name that the file defines, and `program.main(flags)` calls its `main`.
    """

    def __init__(self, channel: wire.Channel, folder: Path) -> None:
        self.folder = folder
        self.output = Output()
        self.module = ModuleType(MODULE_NAME)
        self.notebook: NotebookRun | None = None
        self._channel = channel

    def load(
        self,
        files: Mapping[str, bytes],
        entry: str,
        names: Sequence[str],
        offered: Offered,
        output_mb: float,
        rehearse: bool = False,
        shared_code: SharedCode | None = None,
        excerpt: Excerpt | None = None,
    ) -> list[tuple[int, str]]:
        """Lays out the files and imports `entry`. With `rehearse`, what the guards would deny is refused too.

        If there is an `excerpt`, only that is run, and the result is the line and error of its statements that failed.
        """
        self.output.limit_mb = output_mb
        path = self.folder / entry
        self._move_in(files)
        os.chdir(path.parent)
        sys.argv = [path.name]
        sys.dont_write_bytecode = True
        self._own_modules = OwnModules(str(self.folder), files, entry)
        self._own_modules.install()
        offer_modules(offered, self.folder, path.parent)
        if "gymnasium" in sys.modules:  # preloaded for a submission that imports it
            from grader.sandbox.worker.vectors import run_vectors_in_process

            run_vectors_in_process()
        if rehearse:
            rehearse_guards(str(self.folder))
        self._shared_code = shared_code or SharedCode(NOT_SHARED)
        self._solution = files[entry], path, names
        self._excerpt = excerpt
        self._import_solution()
        return self.notebook.skipped if self.notebook else []

    def reload(self) -> None:
        """Runs the student's file afresh in this process, and with it the handed-in files that it imports."""
        self._own_modules.forget()
        self.output.written = 0
        is_main = sys.modules["__main__"] is self.module
        self.module = ModuleType(MODULE_NAME)
        if is_main:
            sys.modules["__main__"] = self.module
        self._import_solution()

    def _import_solution(self) -> None:
        code, path, names = self._solution
        self.module.__file__ = str(path)
        self.module.__package__ = self._own_modules.package
        sys.modules[MODULE_NAME] = self.module
        self._execute(code, path)
        if tuple(names) == ("main",) and not hasattr(self.module, "main"):
            raise Unusable(
                "The file defines no `main` function. Start from the template: a plain script, as the course used up "
                "to 2019, cannot be graded."
            )

    def _execute(self, code: bytes, path: Path) -> None:
        """Runs the solution's top level in `self.module`."""
        if self._excerpt:
            self.notebook = NotebookRun(self._excerpt, str(path), self.module)
            self.notebook.start(code)
        else:
            exec(self._shared_code.code_of(code, str(path), self.ask), vars(self.module))

    def _move_in(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        tempfile.tempdir = os.environ["TMPDIR"] = os.environ["HOME"] = str(self.folder)
        sys.stdout = sys.stderr = self.output.stream
        sys.modules["__main__"] = self.module  # what a student pickled from their script names its classes so
        sys.breakpointhook = lambda *args, **kwargs: None
        # Unconfined code could read the reference all the same, but it should not pass here and fail when graded.
        sys.modules["reference"] = None  # type: ignore[assignment]
        make_allowances()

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
        """The `args` for a call: `flags` and `recodex=True` as given, and the student's defaults for the rest."""
        flags = {**flags, "recodex": True}
        parser = getattr(self.module, "parser", None)
        if not isinstance(parser, argparse.ArgumentParser):
            parser = argparse.ArgumentParser()
        parser.error = _refuse_flags  # type: ignore[method-assign]
        namespace = namespace_for(parser, flags)
        # A file that parses its command line when it is imported would have got the same flags there.
        declared = {action.dest for action in parser._actions if action.default is not argparse.SUPPRESS}
        for value in list(vars(self.module).values()):
            if type(value) is argparse.Namespace and declared and declared <= vars(value).keys():
                vars(value).update(vars(namespace_for(parser, flags)))
        return namespace

    def ask(self, question: Any) -> Any:
        """Puts plain data to the `answer` function of the judge's `Student.run`, and returns its reply."""
        self._channel.send(wire.encode(wire.Asked(question)))
        return pickle.loads(self._channel.receive())


def _refuse_flags(message: str) -> NoReturn:
    raise Unusable(f"Your `parser` refused the grader's flags: {message}")
