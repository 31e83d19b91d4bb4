"""gVisor, which some hosted CI and notebook services use, offers only a part of Linux."""

import json
import subprocess

from support import COMMAND, write_tree
from venvs import skip_unless_it_starts

CHECKS = """
@check
def returns(test): return test.student.call("main", False)

@check
def loops(test): return test.student.call("main", True)
"""


def test_check_works_and_limits_hold(tmp_path, make_assignment):
    gvisor = ["runsc", "--rootless", "--network=none", f"--root={tmp_path / 'state'}", "do"]
    skip_unless_it_starts(gvisor)
    write_tree(tmp_path, {"a.py": "def main(forever):\n    while forever: pass\n    return 1"})
    assignment = make_assignment(CHECKS, "[limits]\ncpu_seconds = 1")
    command = [*gvisor, *COMMAND, "check", tmp_path / "a.py", "-a", assignment, "--format=json", "--jobs=1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 1, done.stderr
    assert [test["verdict"] for test in json.loads(done.stdout)["testResults"]] == ["passed", "time"]
