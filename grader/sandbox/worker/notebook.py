"""Runs the excerpt of a notebook. As in Jupyter, a statement that raises does not stop those after it."""

import __future__

import ast
import builtins
import linecache
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from grader.submission.notebooks.excerpt import Excerpt, Step

MAX_SKIPPED = 3
Skipped = list[tuple[int, str]]  # the line and error of needed statements that did not run


class NeedsExperiment(Exception):
    """Graded code reads a name that only an experiment sets. It may work in the notebook, so the grade is withheld."""


class _Shell:
    """What `get_ipython()` gives. Magics and shell lines do nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **keywords: None


class _WrittenModules:
    """Imports the files that cells write, without writing them. Their lines are then the notebook's own."""

    def __init__(self, written: dict[str, str], path: str) -> None:
        self._sources = {file.removesuffix(".py").replace("/", "."): text for file, text in written.items()}
        self._path = path

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        is_package = any(module.startswith(f"{name}.") for module in self._sources)
        if name in self._sources or (is_package and PathFinder.find_spec(name, path) is None):
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self._sources.get(module.__name__) or self._sources.get(f"{module.__name__}.__init__", "")
        exec(compile(source, self._path, "exec", dont_inherit=True), vars(module))


class NotebookRun:
    def __init__(self, excerpt: Excerpt, path: str, module: ModuleType) -> None:
        self.skipped: Skipped = []
        self._excerpt = excerpt
        self._path = path
        self._namespace = vars(module)
        self._causes: dict[str, BaseException] = {}  # why a name has no value
        self._done: set[tuple[int, int, frozenset[str]]] = set()
        self._asked: set[str] = set()

    def start(self, whole: bytes) -> None:
        lines = whole.decode(errors="replace").split("\n")
        linecache.cache[self._path] = len(whole), None, [f"{line}\n" for line in lines], self._path  # for debuggers
        self._namespace.update(get_ipython=_Shell, display=print, __getattr__=self._on_demand)
        sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, _WrittenModules)]
        if self._excerpt.written:
            sys.meta_path.insert(0, _WrittenModules(self._excerpt.written, self._path))
        self._run(self._excerpt)

    def cause_of(self, error: BaseException) -> BaseException:
        """For a name that is missing, the error that kept it from being defined."""
        if not isinstance(error, NameError) or not error.name:
            return error
        return self._causes.get(error.name) or self._causes.get("*") or error

    def _on_demand(self, name: str) -> Any:
        """A check may ask for a name that the assignment does not list as an entry."""
        if name in self._excerpt.lines and name not in self._causes and name not in self._asked:
            from grader.submission.notebooks.cutting import excerpt_of

            self._asked.add(name)
            self._run(excerpt_of(self._path, self._excerpt.whole, [*self._excerpt.wanted, name]))
        if name in self._namespace:
            return self._namespace[name]
        raise self._causes.get(name) or AttributeError(f"The notebook does not define `{name}`.", name=name)

    def _run(self, excerpt: Excerpt) -> None:
        for cell in excerpt.unreadable:
            self._causes |= dict.fromkeys(cell.names, SyntaxError(cell.message, (self._path, cell.line, 1, None)))
            self._note(cell.line, f"SyntaxError: {cell.message}")
        for name in excerpt.from_experiments:
            self._causes[name] = NeedsExperiment(
                f"The code reads `{name}`, which is set only by running the graded code at the notebook's top level. "
                "Grading does not run such experiments. Pass it in as an argument, or set it in a statement of its own."
            )
        if "tqdm" in excerpt.imported:
            _use_text_progress_bars()
        steps = [step for step in excerpt.steps if _key(step) not in self._done]
        self._done.update(map(_key, steps))
        failed = [(step, error) for step in steps if (error := self._run_step(step, excerpt.called))]
        for step, error in failed:
            statement, names = step
            is_bound = not self._namespace.keys().isdisjoint(names)
            if is_bound and isinstance(statement, ast.Import | ast.ImportFrom):
                continue  # another import has made up for it
            # The student may have run a later cell first, such as one with an import.
            is_ready = isinstance(error, NameError) and error.name in self._namespace and not is_bound
            lasting = self._run_step(step, excerpt.called) if is_ready else error
            if lasting and self.cause_of(lasting) is lasting:
                self._note(statement.lineno, traceback.format_exception_only(lasting)[-1].strip())
            if lasting:
                self._causes |= dict.fromkeys(names, self.cause_of(lasting))

    def _run_step(self, step: Step, called: frozenset[str]) -> BaseException | None:
        statement, names = step
        before = {name: self._namespace.get(name, getattr(builtins, name, None)) for name in names & called}
        flags = __future__.annotations.compiler_flag  # so an annotation cannot fail for a package that is missing
        try:
            exec(compile(ast.Module([statement], []), self._path, "exec", flags, dont_inherit=True), self._namespace)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            return error
        for name, function in before.items():  # scratch work such as `max = 5` must not disable a function
            if callable(function) and not callable(self._namespace.get(name, function)):
                self._namespace[name] = function
        return None

    def _note(self, line: int, error: str) -> None:
        if len(self.skipped) < MAX_SKIPPED:
            self.skipped.append((line, error[:200].encode(errors="backslashreplace").decode()))


def _key(step: Step) -> tuple[int, int, frozenset[str]]:
    statement, names = step
    return statement.lineno, statement.col_offset, frozenset(names)


def _use_text_progress_bars() -> None:
    """Those for notebooks raise without Jupyter's widgets."""
    import tqdm  # type: ignore[import-untyped]

    bars = ModuleType("tqdm.notebook")
    vars(bars).update(tqdm=tqdm.tqdm, tqdm_notebook=tqdm.tqdm, trange=tqdm.trange, tnrange=tqdm.trange)
    sys.modules[bars.__name__] = vars(tqdm)["notebook"] = bars
