"""What several test files share."""

import os
import subprocess
import sys
import time
from pathlib import Path

from grader.assignment.catalogue import BUNDLED

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-P", "-m", "grader"]
_MEASURED = ("cpuTime", "wallTime", "memory")

# An assignment of one test, which passes if the student's main() returns True.
RETURNS_TRUE = '''
@check
def works(test):
    """Returns True."""
    if (result := test.student.call("main")) is not True:
        raise Wrong(f"Got {show(result)}.")
'''


def example(name):
    return (BUNDLED / name).read_text(encoding="utf-8")


def rlgrade(*arguments, cwd=None, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def without_measurements(report):
    """A JSON report, less what differs from one run to the next."""
    tests = [{key: value for key, value in test.items() if key not in _MEASURED} for test in report["testResults"]]
    return report | {"testResults": tests}


def verdicts(report):
    return {result.test_name: result.verdict for result in report.test_results}


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met
