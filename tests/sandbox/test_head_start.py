"""Fork servers that come from a command's factory process."""

import sys
from contextlib import closing

import psutil
import pytest
from support import RETURNS_TRUE, eventually

from grader.sandbox.head_start import head_start
from grader.sandbox.launcher import Launcher, Sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fork servers need Linux")

# Apart from /dev/null, it has only the two pipes to the judge open.
ONLY_ITS_OWN_DESCRIPTORS = """
import os
def is_open(descriptor):
    try:
        return not os.path.samestat(os.fstat(descriptor), os.stat(os.devnull))
    except OSError:
        return False
def main():
    return sum(map(is_open, range(256))) == 2
"""


def test_servers_are_confined_and_are_replaced_when_they_die(grade_code, make_assignment, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a killed server leaves its folder
    assignment, before = make_assignment(RETURNS_TRUE), set(psutil.Process().children())
    with head_start(), closing(Launcher(Sandbox())) as launcher:

        def passes():
            report = grade_code(assignment, ONLY_ITS_OWN_DESCRIPTORS, launcher=launcher)
            return report.confined and report.points == 10

        def stop(process):
            process.kill()
            assert eventually(lambda: process.status() == psutil.STATUS_ZOMBIE)

        [factory] = set(psutil.Process().children()) - before
        assert passes()
        stop(*factory.children())
        assert passes()
        [server] = [each for each in factory.children() if each.status() != psutil.STATUS_ZOMBIE]
        stop(factory)
        assert passes()
        server.kill()
        assert eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
        assert passes()
    assert set(psutil.Process().children()) == before
