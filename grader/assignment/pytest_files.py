"""Makes checks of an assignment's ordinary pytest files. pytest runs on the trusted side, once for each test."""

import ast
import functools
import io
import os
import random
import re
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import cloudpickle
import numpy as np
import pytest

from grader.assignment.check_decorator import Check, title_of
from grader.assignment.checks import TestFile, explain_bug, importing_from, read_source
from grader.assignment.options import declared_in
from grader.assignment.student_fixture import student_for_pytest
from grader.errors import CannotGrade, Failure, Wrong
from grader.text import suggestion

_MARKERS = ("points(weight): the test's weight", "hidden: students see only its verdict")


def load_pytest_file(path: Path) -> TestFile:
    if path.suffix != ".py":
        raise CannotGrade(f"{path}: pytest reads only files that end in .py, in lower case. Rename it.")
    read_source(path)  # for its message about a wrong encoding
    plugin = _Plugin(None)
    _run_pytest(path, plugin, "--collect-only")
    if plugin.problem or not plugin.items:
        raise CannotGrade(plugin.problem or f"{path}: pytest finds no test in it. Start each one's name with test_.")
    _refuse_namesakes(path)
    checks = {}
    for item in plugin.items:
        if getattr(item.function, "is_hypothesis_test", False):
            # Its inputs would differ from student to student, and its deadline depends on the machine.
            raise CannotGrade(
                f"{path}: {item.name} uses @given. Write it in checks.py, with `for_all` or `agrees_with`."
            )
        settings: dict[str, Any] = {"hidden": True} if item.get_closest_marker("hidden") else {}
        for marker, key in (("points", "weight"), ("timeout", "cpu_seconds")):
            if mark := item.get_closest_marker(marker):
                settings[key] = next(iter([*mark.args, *mark.kwargs.values()]), None)
        name = item.nodeid.partition("::")[2].replace("::", ".")
        name = re.sub(r"^((?:\w+\.)*)test_(?=\w)", r"\1", name)
        function = functools.partial(_run_item, path, item.nodeid)
        title = title_of(item.function, item.originalname.removeprefix("test_").replace("_", " ").capitalize())
        checks[name] = Check(function, title, path, item.originalname, settings)
    return TestFile(checks, declared_in(plugin.modules))


def _refuse_namesakes(path: Path) -> None:
    """A test that was copied and not renamed would silently replace the first one."""
    tree = ast.parse(read_source(path))
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        lines: dict[str, int] = {}
        for node in body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                if node.name in lines:
                    problem = f"line {lines[node.name]} already has a test '{node.name}'. Rename one."
                    raise CannotGrade(f"{path}, line {node.lineno}: {problem}")
                lines[node.name] = node.lineno


def _run_item(path: Path, node: str, test: Any) -> None:
    plugin = _Plugin(test, node)
    run = test.student.run

    def noting_run(*arguments: Any, **keywords: Any) -> Any:
        plugin.has_asked_student = True
        return run(*arguments, **keywords)

    with _seeded(test.seed()), mock.patch.object(test.student, "run", noting_run):
        _run_pytest(path, plugin)
    if plugin.error:
        raise plugin.error
    if plugin.problem:
        raise CannotGrade(plugin.problem)
    if not plugin.passed:
        raise CannotGrade(
            f"The test did not run to its end, so it says nothing of the work: {plugin.why_skipped}. "
            "Make it run, or remove it. To give no credit, call `pytest.fail`."
        )


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """A test that draws its inputs from `random` or `np.random` draws the same ones for the whole class."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _run_pytest(path: Path, plugin: "_Plugin", *options: str) -> None:
    # Nothing of the machine's own pytest set-up may change a grade.
    arguments = [str(path), f"--rootdir={path.parent}", f"--confcutdir={path.parent}", "-c", os.devnull, *options]
    arguments += ["--import-mode=importlib", "--strict-markers", "--capture=no", "--color=no", "--tb=short"]
    arguments += ["-p", "pytest_timeout", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    # These collect all garbage five times after each test, which can take a second.
    arguments += ["-p", "no:unraisableexception", "-p", "no:threadexception"]
    arguments += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "CI": ""}
    with (
        importing_from(path.parent) as plugin.own_modules,
        mock.patch.dict(os.environ, environment),
        # Cached code would outlive an edit that keeps the file's length, within the same second.
        mock.patch.object(sys, "dont_write_bytecode", True),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()) as errors,
    ):
        status = pytest.main(arguments, plugins=[plugin])
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR) and not plugin.problem:
        plugin.problem = f"pytest cannot run {path}:\n{errors.getvalue().strip()}"
    elif status == pytest.ExitCode.INTERRUPTED and plugin.interrupted:
        raise KeyboardInterrupt


class _Plugin:
    def __init__(self, test: Any, node: str | None = None) -> None:
        self.items: list[pytest.Function] = []
        self.passed = False
        self.has_asked_student = False
        self.why_skipped = "pytest no longer finds it, or was told to stop"
        self.interrupted = False
        self.problem: str | None = None
        self.error: BaseException | None = None
        self.own_modules: Callable[[], dict[str, ModuleType]] = dict
        self.modules: list[ModuleType] = []  # the assignment's own, once the tests are collected
        self._test = test
        self._node = node

    @pytest.fixture(scope="session")
    def student(self) -> Any:
        return student_for_pytest(self._test.student)

    @pytest.fixture(scope="session")
    def grading(self) -> Any:
        """The `Test` that a check would be given."""
        return self._test

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in _MARKERS:
            config.addinivalue_line("markers", marker)

    def pytest_collection_finish(self) -> None:
        """The assignment's modules are not forgotten yet, but the student's process cannot import them."""
        self.modules = [module for name, module in self.own_modules().items() if module.__name__ == name]
        for module in self.modules:
            cloudpickle.register_pickle_by_value(module)

    def pytest_unconfigure(self) -> None:
        for module in self.modules:
            cloudpickle.unregister_pickle_by_value(module)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt  # pytest ends a run of its own accord with subclasses

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.problem = f"{report.fspath}: the whole file is skipped, so its tests cannot be counted."

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.when != "collect" or not call.excinfo:
            return
        error = call.excinfo.value
        if isinstance(error, pytest.fail.Exception):
            marker = re.match(r"'(\w+)' not found in `markers`", str(error))
            hint = suggestion(marker[1], ["points", "hidden", "timeout"]) if marker else ""
            self.problem = f"{node.path}: " + (f"there is no marker '{marker[1]}'. {hint}" if marker else str(error))
        else:
            wrapped = error.__cause__ if isinstance(error, pytest.Collector.CollectError) else None
            self.problem = explain_bug(wrapped or error, (node.path.parent,))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.items = [item for item in items if isinstance(item, pytest.Function)]
        if self._node:
            items[:] = [item for item in items if item.nodeid == self._node]
            # A timeout marker limits the student's CPU time, which a busy machine does not change.
            # pytest-timeout stands well behind that, for a test that hangs in its own code.
            for item in items:
                item.add_marker(pytest.mark.timeout(10 * self._test.limits.wall_limit), append=False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # The report is not asked, since an `xfail` marker speaks of one solution and not of every student's.
        if not call.excinfo:
            self.passed |= call.when == "call"
        elif call.excinfo.errisinstance((pytest.skip.Exception, pytest.xfail.Exception)):
            self.why_skipped = str(call.excinfo.value) or "it was skipped"
        elif not self.error:
            self.error = _verdict_of(call, self.has_asked_student)
        return report


def _verdict_of(call: pytest.CallInfo[None], has_asked_student: bool) -> BaseException:
    assert call.excinfo
    error = call.excinfo.value
    for candidate in (error, error.__cause__):
        if isinstance(candidate, Failure):
            return candidate
    if "from pytest-timeout" in str(error):
        return CannotGrade(f"The test itself hangs: {error}")
    if isinstance(error, pytest.FixtureLookupError):
        return CannotGrade(f"The test asks for a fixture '{error.argname}'. Ours are `student` and `grading`.")
    # Code that handles an odd result can raise almost anything, but these are the test's own bugs.
    if isinstance(error, CannotGrade | NameError | ImportError | OSError):
        return error
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        return error
    if call.when != "call" and not isinstance(error, AssertionError):
        return error
    if isinstance(error, Exception) and not (has_asked_student or isinstance(error, AssertionError)):
        return error
    return Wrong(call.excinfo.exconly(tryshort=True))
