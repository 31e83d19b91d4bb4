"""One submission never harms another's result, and no student process outlives the grader."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from support import COMMAND, RETURNS_TRUE, eventually, example, rlgrade, without_measurements, write_tree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

PLAIN = example("bandits/accepted/plain.py")
HONEST = [
    example(f"bandits/{name}.py")
    for name in ("accepted/own_generator", "wrong/explores_in_turn", "wrong/ignores_alpha")
]
HOSTILE = {
    "loops": "while True: pass",
    "sleeps": "import time; time.sleep(30)",
    "floods": "while True: print('spam' * 999)",
    "allocates": "held = [bytearray(50 << 20) for _ in range(20)]",
    "kills_itself": "import os; os.kill(os.getpid(), 9)",
}


def results(folder, assignment, out, *options):
    assert rlgrade("grade", folder, "-a", assignment, "--out", out, *options).returncode == 0
    return {each["student"]: without_measurements(each) for each in json.loads((out / "results.json").read_text())}


def test_hostile_neighbours_and_a_busy_machine_change_no_result(tmp_path, make_assignment):
    tight = "[limits]\ncpu_seconds = 1\nwall_seconds = 1.5\nmemory_mb = 300\noutput_mb = 4"
    assignment = make_assignment(example("bandits/checks.py"), tight)
    honest = {f"{n:02}_honest/a.py": HONEST[n // 3 % 3] for n in range(15) if n % 3 != 1}
    hostile = {f"{3 * n + 1:02}_{name}/a.py": PLAIN + code for n, (name, code) in enumerate(HOSTILE.items())}
    alone = results(write_tree(tmp_path / "alone", honest), assignment, tmp_path / "one", "--jobs=1")
    with ExitStack() as stack:
        for _ in range(2):
            spinning = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spinning])).kill)
        mixed = results(write_tree(tmp_path / "mixed", honest | hostile), assignment, tmp_path / "three", "--jobs=3")
    assert {name: mixed.pop(name) for name in alone} == alone
    assert {report["points"] for report in alone.values()} > {10}
    assert [report["testResults"][0]["verdict"] for report in mixed.values()] == [
        "time",
        "time",
        "crashed",
        "memory",
        "crashed",
    ]


def sleepers(grader, count):
    """The grader's descendants, once `count` of them are student processes."""
    family = psutil.Process(grader.pid).children(recursive=True)
    running_code = [each for each in family if os.path.exists(f"/proc/{each.pid}/cwd/asleep")]
    students = [each for each in running_code if not each.children()]  # a fork server shares the folder
    return family if len(students) >= count else None


@pytest.mark.parametrize(
    ("ending", "jobs", "portable"),
    [
        (signal.SIGINT, 1, ""),
        (signal.SIGINT, 2, ""),
        (signal.SIGKILL, 1, ""),
        (signal.SIGKILL, 2, ""),
        (signal.SIGKILL, 2, "1"),
    ],
)
def test_a_stopped_grader_leaves_no_process(tmp_path, make_assignment, monkeypatch, ending, jobs, portable):
    monkeypatch.setenv("RLGRADE_PORTABLE", portable)
    monkeypatch.setenv("TMPDIR", str(write_tree(tmp_path / "tmp", {"kept": ""})))
    sleeping = "import time; open('asleep', 'w'); time.sleep(60)  # "
    write_tree(tmp_path / "class", {f"{name}/a.py": sleeping + name for name in "abc"})
    assignment = make_assignment(RETURNS_TRUE, "[limits]\ncpu_seconds = 60")
    command = [*COMMAND, "grade", "class", "-a", assignment, f"--jobs={jobs}", *(["--unconfined"] * bool(portable))]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as grader:
        try:
            family = eventually(lambda: sleepers(grader, jobs))
            grader.send_signal(ending)
            errors = grader.communicate(timeout=30)[1]
        finally:
            grader.kill()
    assert family
    assert eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
    assert "Traceback" not in errors
    assert portable or [path.name for path in (tmp_path / "tmp").iterdir()] == ["kept"]


def test_a_judging_process_that_dies_withholds_only_that_grade(tmp_path, make_assignment):
    assignment = make_assignment("import os\n@check\ndef only(test):\n    if test.student.call('main'): os._exit(1)")
    write_tree(tmp_path / "class", {f"{n}/a.py": f"def main(): return {n == 2}" for n in range(6)})
    assert rlgrade("grade", "class", "-a", assignment, "--jobs=2", cwd=tmp_path).returncode == 2
    points = [report["points"] for report in json.loads((tmp_path / "grades/results.json").read_text())]
    assert points == [10, 10, None, 10, 10, 10]
