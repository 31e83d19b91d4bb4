"""Makes bare `pytest` in a handout run the public tests. Elsewhere it does nothing, and imports nothing slow."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

_REPORTS = pytest.StashKey[list[Any]]()
_UNJUDGED = "rlgrade_verdict"  # the property of a test that passed without being judged in full


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return Handout.from_parent(parent, path=file_path) if file_path.name == "rlgrade.toml" else None


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: Any) -> tuple[str, str, tuple[str, dict[str, bool]]] | None:
    verdict = dict(getattr(report, "user_properties", ())).get(_UNJUDGED)
    return (verdict, "?", (verdict.upper(), {"yellow": True})) if verdict and report.when == "call" else None


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    for report in config.stash.get(_REPORTS, []):
        from grader.reports import wording

        terminalreporter.section(report.assignment)
        for line in (wording.total(report), *wording.remarks(report)):
            terminalreporter.line(line)


class Handout(pytest.File):
    _report: Any = None

    def collect(self) -> Iterator[pytest.Item]:
        # In another process, since an assignment with pytest files of its own starts a pytest to list them.
        for name in self._rlgrade("--list-tests").decode().splitlines():
            yield GradedTest.from_parent(self, name=name)

    def result(self, name: str) -> Any:
        """All selected tests are graded at once, by `rlgrade check` itself, so the verdicts cannot differ."""
        import msgspec

        from grader.report import Report

        if self._report is None:
            selected = [f"--test={item.name}" for item in self.session.items if item.parent is self]
            self._report = msgspec.json.decode(self._rlgrade(*selected), type=Report)
            self.config.stash.setdefault(_REPORTS, []).append(self._report)
        return next(result for result in self._report.test_results if result.test_name == name)

    def _rlgrade(self, *options: str) -> bytes:
        command = [sys.executable, "-P", "-m", "grader", "check", str(self.path.parent), "--format=json", *options]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        if not done.stdout:
            pytest.fail(done.stderr.decode(errors="replace"), pytrace=False)
        return done.stdout


class GradedTest(pytest.Item):
    def runtest(self) -> None:
        from grader.reports import wording

        assert isinstance(self.parent, Handout)
        result = self.parent.result(self.name)
        if result.verdict != "passed":
            explanation = wording.in_gutter(result.explanation.splitlines())
            pytest.fail(f"{result.verdict}: {result.title}\n{explanation}", pytrace=False)
        if result.judged != "fully":
            self.user_properties.append((_UNJUDGED, wording.verdict(result)))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
