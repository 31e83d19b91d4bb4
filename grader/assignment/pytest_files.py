"""Makes checks of an assignment's ordinary pytest files. pytest runs on the trusted side, once for each test."""

import builtins
import functools
import io
import os
from collections.abc import Callable, Generator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

from grader.assignment.checks import Check, importing_from, title_of
from grader.errors import CannotGrade, Failure, Wrong

_MARKERS = ("points(weight): the test's weight", "hidden: students see only its verdict")


def load_pytest_file(path: Path) -> dict[str, Check]:
    plugin = _Plugin(None)
    _run_pytest(path, plugin, "--collect-only")
    if plugin.problem or not plugin.items:
        raise CannotGrade(f"{path}: {plugin.problem or 'pytest finds no test in it. Name each one test_...'}")
    checks = {}
    for item in plugin.items:
        settings: dict[str, Any] = {"hidden": True} if item.get_closest_marker("hidden") else {}
        for marker, key in (("points", "weight"), ("timeout", "cpu_seconds")):
            if mark := item.get_closest_marker(marker):
                settings[key] = next(iter([*mark.args, *mark.kwargs.values()]), None)
        name = item.nodeid.partition("::")[2].replace("::", ".").replace("test_", "", 1)
        function = functools.partial(_run_item, path, item.nodeid)
        title = title_of(item.function, item.originalname.removeprefix("test_").replace("_", " ").capitalize())
        checks[name] = Check(function, title, path, item.originalname, settings)
    return checks


def _run_item(path: Path, node: str, test: Any) -> None:
    plugin = _Plugin(test, node)
    _run_pytest(path, plugin)
    if plugin.error:
        raise plugin.error
    if not plugin.passed:
        raise Failure("skipped", plugin.problem or "The test did not run, so it earns nothing.")


def _run_pytest(path: Path, plugin: "_Plugin", *options: str) -> None:
    # Nothing of the machine's own pytest set-up may change a grade.
    arguments = [str(path), f"--rootdir={path.parent}", f"--confcutdir={path.parent}", "-c", os.devnull, *options]
    arguments += ["--import-mode=importlib", "--strict-markers", "--capture=no", "--color=no", "--tb=short"]
    arguments += ["-p", "pytest_timeout", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    arguments += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "CI": ""}
    with importing_from(path.parent), mock.patch.dict(os.environ, environment), redirect_stdout(io.StringIO()):
        pytest.main(arguments, plugins=[plugin])


class _Functions:
    """The `student` fixture: `student.name(...)` calls that function in the confined process."""

    def __init__(self, student: Any) -> None:
        self._student = student

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return functools.partial(self._call, name)

    def __repr__(self) -> str:
        return "student"

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self._student.call(name, *arguments, **keywords)
        except Failure as failure:
            # Raised again under its own type, for pytest.raises.
            kind = getattr(builtins, failure.exception_name, None)
            if (
                isinstance(kind, type)
                and issubclass(kind, Exception)
                and not issubclass(kind, UnicodeError | ExceptionGroup)
            ):
                raise kind(failure.message) from failure
            raise


class _Plugin:
    def __init__(self, test: Any, node: str | None = None) -> None:
        self.items: list[pytest.Function] = []
        self.passed = False
        self.problem: str | None = None
        self.error: BaseException | None = None
        self._test = test
        self._node = node

    @pytest.fixture(scope="session")
    def student(self) -> _Functions:
        return _Functions(self._test.student)

    @pytest.fixture(scope="session")
    def grading(self) -> Any:
        """The `Test` that a check would be given."""
        return self._test

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in _MARKERS:
            config.addinivalue_line("markers", marker)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.problem = "The whole file is skipped, so its tests cannot be counted."
        elif report.failed:
            self.problem = "\n".join(report.longreprtext.splitlines()[-6:])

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
        if call.when == "call" and report.passed:
            self.passed = True
        elif report.failed and not self.error:
            self.error = _verdict_of(call) if call.excinfo else Failure("skipped", report.longreprtext)
        return report


def _verdict_of(call: pytest.CallInfo[None]) -> BaseException:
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
    if isinstance(error, NameError | ImportError | OSError) or (
        call.when != "call" and not isinstance(error, AssertionError)
    ):
        return error
    return Wrong(call.excinfo.exconly(tryshort=True))
