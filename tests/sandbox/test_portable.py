"""The path that macOS and Windows take, forced here."""

import json
import subprocess
import sys
from contextlib import closing

import pytest
from support import RETURNS_TRUE, rlgrade, without_measurements

from grader.assignment.catalogue import BUNDLED
from grader.sandbox.launcher import Launcher, Sandbox


def test_it_gives_the_same_report():
    arguments = "check", BUNDLED / "bandits/wrong/epsilon_too_high.py", "-a", "bandits", "--format=json"
    forked, spawned = (json.loads(rlgrade(*arguments, RLGRADE_PORTABLE=value).stdout) for value in ("", "1"))
    assert without_measurements(spawned) == without_measurements(forked) | {"confined": False}


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return True", "passed"),
        ("while True: pass", "time"),
        ("x = bytearray(400 << 20); import time; time.sleep(9)", "memory"),
    ],
)
def test_limits_hold(grade_code, make_assignment, monkeypatch, body, verdict):
    monkeypatch.setenv("RLGRADE_PORTABLE", "1")
    folder = make_assignment(RETURNS_TRUE, "[limits]\ncpu_seconds = 1.5\nwall_seconds = 20\nmemory_mb = 300")
    with closing(Launcher(Sandbox(required=False))) as launcher:
        assert grade_code(folder, f"def main():\n    {body}", launcher=launcher).test_results[0].verdict == verdict


def test_it_can_start_python_without_the_environments_launcher(grade_code, make_assignment, monkeypatch):
    """As it must on Windows. The environment's packages are still found."""
    monkeypatch.setenv("RLGRADE_PORTABLE", "1")
    monkeypatch.setattr("grader.sandbox.spawned._BEHIND_A_LAUNCHER", True)
    code = f"import sys\ndef main(): return (sys.orig_argv[0], sys.prefix) == {(sys._base_executable, sys.prefix)}"
    with closing(Launcher(Sandbox(required=False))) as launcher:
        assert grade_code(make_assignment(RETURNS_TRUE), code, launcher=launcher).points == 10


def test_it_imports_nothing_that_only_posix_has():
    script = """
import sys
sys.modules.update(dict.fromkeys(["fcntl", "termios", "grp", "py_landlock", "pyseccomp"]))
import psutil
sys.modules["resource"] = None
import grader.cli.main, grader.grading.pipeline, grader.sandbox.spawned, grader.sandbox.probe
import grader.sandbox.worker.standalone, grader.reports.terminal, grader.checks.threshold
assert not {f"grader.sandbox.worker.{name}" for name in ("server", "confinement", "scratch")} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
