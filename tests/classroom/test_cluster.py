"""A real Dask scheduler and two workers, all on loopback."""

import json
import logging
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from classes import SCORE_CHECKS, scoring
from support import eventually, without_measurements

distributed = pytest.importorskip("distributed")

# The first worker to judge the marked submission kills itself, or the process in the fuse.
# Results depend on the seeds.
CHECKS = (
    SCORE_CHECKS
    + """
import os
@check
def seeded(test):
    if test.student.call("main") == 0.7 and os.path.exists(fuse := os.environ.get("FUSE", "")):
        victim = int(open(fuse).read() or os.getpid())
        os.remove(fuse)
        os.kill(victim, 9)
    return test.rng.random()
"""
)


@pytest.fixture
def cluster(tmp_path):
    home = tmp_path / "elsewhere"
    home.mkdir()
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
            environment = os.environ | {"FUSE": str(tmp_path / "fuse"), "RLGRADE_SECRET": "", "TMPDIR": str(home)}
            process = subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)
            stack.callback(stack.enter_context(process).kill)
            return process

        scheduler = start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", "--scheduler-file=scheduler.json")
        workers = [start("worker", "--scheduler-file=scheduler.json", "--nthreads=1", "--no-nanny") for _ in range(2)]
        assert eventually(lambda: (home / "scheduler.json").exists() and (home / "scheduler.json").read_text(), 60)
        address = json.loads((home / "scheduler.json").read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, scheduler, workers


def results(folder):
    return list(map(without_measurements, json.loads(Path(folder, "results.json").read_text())))


def test_a_killed_worker_changes_no_result_and_a_killed_scheduler_is_named(desk, cluster, caplog, monkeypatch):
    address, scheduler, workers = cluster
    files = {f"{n:02}/a.py": scoring(n, "made up") for n in range(11)}
    files |= {
        "broken/a.py": "def main(:",
        "nosy/a.py": f"def main(): return len(open({str(Path('download.zip').resolve())!r}).read())",
    }
    desk.write({"quiz/checks.py": CHECKS, "fuse": ""})
    desk.grade(files)
    local = results("grades")
    assert local[-1]["testResults"][0]["diagnosisName"] == "denied"
    desk.grade(files, f"--scheduler={address}", "--out=remote")
    assert results("remote") == local
    assert sorted(str(worker.poll()) for worker in workers) == ["-9", "None"]

    desk.write({"fuse": str(scheduler.pid)})
    monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [caplog.handler])
    assert "cluster stopped grading" in desk.grade(files, f"--scheduler={address}", "--out=cut", code=2)
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize(
    ("address", "private"),
    [
        ("tcp://127.0.0.1:1", True),
        ("localhost:1", True),
        ("tls://a.invalid:1", True),
        ("a.invalid:1", False),
        ("tcp://[", False),
    ],
)
def test_which_addresses_may_carry_the_secret(address, private):
    from grader.classroom.cluster import is_private

    assert is_private(address) == private


def test_the_secret_is_not_sent_unencrypted(desk, monkeypatch):
    monkeypatch.setattr(distributed, "Client", lambda *arguments, **keywords: pytest.fail("It tried to connect."))
    assert "unencrypted" in desk.grade({"ada/a.py": scoring(1)}, "--scheduler=tcp://a.invalid:1", code=2)
