"""Each guard against a canary that the test sets up: denied with the guards on, and possible with them off."""

import os
import resource
import signal
import socket
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import RETURNS_TRUE, example, rlgrade, write_tree

import reference
from grader.assignment.catalogue import BUNDLED
from grader.sandbox.launcher import UNCONFINED, Launcher, Sandbox
from grader.sandbox.probe import confinement_problem
from grader.sandbox.worker.protocol import ALL_GUARDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

IMPORTS = "import ctypes, fcntl, os, resource, signal, socket, subprocess, sys, threading, time\n"
WITHOUT_NAMESPACES = Sandbox(ALL_GUARDS - {"tmpfs"})


@pytest.fixture(scope="module")
def launchers():
    made = {"on": Launcher(Sandbox()), "off": Launcher(UNCONFINED), "no namespaces": Launcher(WITHOUT_NAMESPACES)}
    yield made
    for launcher in made.values():
        launcher.close()


@pytest.fixture
def attempt(grade_code, make_assignment, launchers):
    def run(body, guards="on", toml="", **files):
        code = IMPORTS + "def main():\n" + "".join(f"    {line}\n" for line in body.splitlines()) + "    return True"
        launcher = launchers[guards] if isinstance(guards, str) else guards
        return grade_code(make_assignment(RETURNS_TRUE, toml), {"a.py": code, **files}, launcher=launcher).test_results[
            0
        ]

    return run


@pytest.fixture
def canary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canary")
    (folder / "file").write_text("canary")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(folder / "s"), family=socket.AF_UNIX) as unix,
        subprocess.Popen(["sleep", "60"]) as process,
    ):
        udp.bind(("127.0.0.1", 0))
        addresses = {"tcp": tcp.getsockname(), "udp": udp.getsockname(), "unix": unix.getsockname()}
        yield SimpleNamespace(
            folder=str(folder), file=str(folder / "file"), pid=process.pid, process=process, **addresses
        )
        process.kill()


DENIED = {
    "read a file": "open({file!r}).read()",
    "list a folder": "os.listdir({folder!r})",
    "read through a link": "os.symlink({file!r}, 'link'); open('link').read()",
    "read the solution": f"open({str(BUNDLED / 'bandits/solution.py')!r}).read()",
    "read the checks": f"open({str(BUNDLED / 'bandits/checks.py')!r}).read()",
    "read the reference": f"open({reference.__file__!r}).read()",
    "read another's environment": "open('/proc/{pid}/environ').read()",
    "write a file": "open({file!r}, 'a').write('x')",
    "create a file": "open({folder!r} + '/new', 'w')",
    "truncate a file": "os.truncate({file!r}, 0)",
    "delete a file": "os.unlink({file!r})",
    "move a file": "os.rename({file!r}, {file!r} + '2')",
    "connect by TCP": "socket.create_connection({tcp!r}, 5)",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp!r})",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect({unix!r})",
    "signal a process": "os.kill({pid}, signal.SIGCONT)",
    "aim I/O signals at a process": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit a process": "resource.prlimit({pid}, resource.RLIMIT_NOFILE, (9, 9))",
    "slow a process": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
    "pin a process": "os.sched_setaffinity({pid}, os.sched_getaffinity(0))",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run(['true'])",
    "hide memory in a file": "if ctypes.CDLL(None).memfd_create(b'x', 0) < 0: raise PermissionError",
}


@pytest.mark.parametrize("name", DENIED)
def test_denied_with_the_guards_and_possible_without(attempt, canary, name):
    body = DENIED[name].format(**vars(canary))
    for guards in ("on", "no namespaces"):
        result = attempt(body, guards)
        verdict = "skipped" if name in ("fork", "run a program") else "crashed"  # such code may be right
        assert (result.verdict, result.diagnosis_name) == (verdict, "denied"), result.message
    assert Path(canary.file).read_text() == "canary"
    assert attempt(body, "off").verdict == "passed"


def test_a_files_mode_and_time_cannot_be_changed(attempt, canary):
    before, body = os.stat(canary.file), f"os.chmod({canary.file!r}, 0o777); os.utime({canary.file!r}, (0, 0))"
    attempt(body)
    assert os.stat(canary.file) == before
    attempt(body, "off")
    assert os.stat(canary.file).st_mtime == 0


def test_its_own_limits_cannot_be_changed(attempt):
    body = "resource.prlimit(0, resource.RLIMIT_NOFILE, (99, 99))"
    assert (attempt(body).verdict, attempt(body, "off").verdict) == ("crashed", "passed")
    body = "resource.setrlimit(files := resource.RLIMIT_NOFILE, (99, 99)); return resource.getrlimit(files)[1] != 99"
    assert (attempt(body).verdict, attempt(body, "off").verdict) == ("passed", "wrong")
    assert resource.getrlimit(resource.RLIMIT_NOFILE) != (99, 99)


@pytest.mark.parametrize(
    "body",
    [
        "import multiprocessing; multiprocessing.Pool(2).map(abs, [1])",
        "import multiprocessing; multiprocessing.get_context('spawn').Process(target=int).start()",
        "import multiprocessing; multiprocessing.get_context('forkserver').Pool(1)",
        "from multiprocessing import shared_memory; shared_memory.SharedMemory(create=True, size=8)",
        "import concurrent.futures as f; f.ProcessPoolExecutor(2).submit(int).result()",
        "import psutil; psutil.Process().memory_info()",
        "import psutil; psutil.cpu_percent()",
    ],
)
def test_code_that_only_a_guard_stops_is_withheld(attempt, body):
    result = attempt(body)
    assert (result.score, result.diagnosis_name) == (None, "denied"), result.message
    assert "may be right" in result.message


def test_code_that_catches_the_refusal_of_a_process_is_withheld_only_if_it_fails(attempt):
    body = "import multiprocessing\ntry: multiprocessing.Pool(1)\nexcept Exception: return {}"
    assert [attempt(body.format(result)).score for result in (False, True)] == [None, 1]


def test_harmless_calls_work(attempt):
    body = """import mimetypes, multiprocessing, psutil
assert mimetypes.guess_type("a.png")[0] == "image/png"
count, row = multiprocessing.Value("i", 1), multiprocessing.Array("d", 3)
with count.get_lock(): count.value += 1
assert (count.value, row[:]) == (2, [0, 0, 0])
assert psutil.cpu_count() and psutil.virtual_memory().total"""
    result = attempt(body)
    assert result.verdict == "passed", result.message


def test_a_private_path_inside_the_installation_stays_unreadable(attempt):
    inside = Path(sysconfig.get_path("stdlib"), "this.py")
    body = f"open({str(inside)!r}).read(); import colorsys"
    with closing(Launcher(Sandbox(private=(inside,)))) as launcher:
        assert attempt(body, launcher).diagnosis_name == "denied"
    assert attempt(body).verdict == "passed"


@pytest.mark.parametrize("guards", ["on", "no namespaces"])
@pytest.mark.parametrize(
    "write",
    [
        "for n in range(COUNT * 4): open(f'{n}', 'wb').write(bytes(10 << 20))",
        "for n in range(COUNT * 1000): open(f'{n}', 'w').close()",
        "import tempfile; kept = [tempfile.TemporaryFile() for _ in range(COUNT * 4)]\n"
        "for f in kept: f.write(bytes(10 << 20))",
    ],
    ids=["bytes", "files", "deleted files"],
)
def test_the_scratch_folder_is_bounded(attempt, guards, write):
    assert attempt(write.replace("COUNT", "1"), guards).verdict == "passed"
    result = attempt(write.replace("COUNT", "5") + "\ntime.sleep(10)", guards)
    assert "working folder is full" in f"{result.message} {result.diagnosis}"


@pytest.mark.parametrize("guards", ["on", "no namespaces"])
def test_nothing_is_left_for_the_next_submission(attempt, guards):
    attempt("os.mkdir('locked', 0)\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')", guards)
    assert attempt("assert os.listdir() == ['a.py']", guards).verdict == "passed"


def test_threads_are_bounded(attempt):
    start = "threading.stack_size(1 << 16)\nfor _ in range({}): threading.Thread(target=time.sleep, args=[20]).start()"
    assert attempt(start.format(20)).verdict == "passed"
    assert "more than 256 threads" in attempt(start.format(300) + "\ntime.sleep(10)").message


def test_the_secret_is_nowhere_in_the_students_process(make_assignment, tmp_path):
    """The check, on the trusted side, searches the student's memory: for the secret, and for a text that is there."""
    folder = make_assignment("""
        import os
        from pathlib import Path
        @check
        def search(test):
            pid = test.student.call("main")
            with open(f"/proc/{pid}/mem", "rb", 0) as memory:
                content = Path(f"/proc/{pid}/cmdline").read_bytes()
                for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
                    start, end = (int(part, 16) for part in line.split()[0].split("-"))
                    if line.split()[1].startswith("rw"):
                        content += os.pread(memory.fileno(), end - start, start)
            test.note(str([text in content for text in (b"planted-by-the-student", b"the-class-secret", b"a-token")]))
    """)
    write_tree(
        tmp_path, {"class/ada/a.py": "import os\nkept = 'planted-by-the-student'\ndef main(): return os.getpid()"}
    )
    rlgrade("grade", "class", "-a", folder, cwd=tmp_path, RLGRADE_SECRET="the-class-secret", CI_TOKEN="a-token")
    assert "[True, False, False]" in (tmp_path / "grades/results.json").read_text()


@pytest.mark.parametrize(
    "body",
    [
        "from concurrent.futures import ThreadPoolExecutor\n"
        "assert list(ThreadPoolExecutor(8).map(abs, [-1] * 20)) == [1] * 20",
        "import sibling; assert sibling.value == int(open('data.txt').read())",
        "import numpy, shutil; numpy.save('q', [1]); shutil.copy2('q.npy', 'r.npy'); assert numpy.load('r.npy') == 1",
        "import tempfile, pickle\nwith tempfile.TemporaryDirectory() as d: pickle.dump(1, open(d + '/p', 'wb'))",
        "import scipy.linalg, scipy.optimize; assert scipy.linalg.solve([[2]], [4]) == 2",
        "from tqdm import tqdm\nfor _ in tqdm(range(9)): pass",
        "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.title('Return'); plt.savefig('p.png'); plt.show()",
        "import asyncio, logging, uuid, hashlib; asyncio.run(asyncio.sleep(0)); logging.warning(uuid.uuid4())",
        "import gymnasium; gymnasium.make('FrozenLake-v1').reset(seed=1); assert os.cpu_count()",
        "sys.stdout.buffer.write(b'\\xff'); sys.stdout.reconfigure(line_buffering=True)\n"
        "os.write(1, b'x'); print('\\ud800')",
    ],
    ids=["threads", "siblings", "files", "tempfile", "scipy", "tqdm", "matplotlib", "stdlib", "gymnasium", "streams"],
)
def test_ordinary_code_still_works(attempt, body):
    result = attempt(body, **{"sibling.py": "value = 7", "data.txt": "7"})
    assert result.verdict == "passed", result.message


def test_the_probe_notices_each_missing_guard():
    assert confinement_problem(Sandbox()) is None
    assert "read a private file" in confinement_problem(Sandbox(ALL_GUARDS - {"landlock"}))
    assert "start a process" in confinement_problem(Sandbox(ALL_GUARDS - {"seccomp"}))


def test_seccomp_alone_keeps_signals_in(attempt, canary):
    """Kernels before 6.12 have no Landlock rule for signals."""
    with closing(Launcher(Sandbox(frozenset(["seccomp"])))) as launcher:
        assert attempt(f"os.kill({canary.pid}, {signal.SIGKILL.value})", launcher).diagnosis_name == "denied"
    assert canary.process.poll() is None


def test_grade_refuses_without_confinement_unless_told(tmp_path):
    write_tree(tmp_path, {"class/ada/bandits.py": example("bandits/solution.py")})
    refused = rlgrade("grade", "class", cwd=tmp_path, RLGRADE_PORTABLE="1")
    assert (refused.returncode, "--unconfined" in refused.stderr, (tmp_path / "grades/grades.csv").exists()) == (
        2,
        True,
        False,
    )
    assert rlgrade("grade", "class", "--unconfined", cwd=tmp_path, RLGRADE_PORTABLE="1").returncode == 0
    assert "ada,bandits,3,3,1.0,passed,no" in (tmp_path / "grades/grades.csv").read_text()


def test_doctor_tells_the_two_kinds_of_machine_apart():
    here, elsewhere = rlgrade("doctor"), rlgrade("doctor", RLGRADE_PORTABLE="1")
    assert (here.returncode, "Landlock (files): yes" in here.stdout) == (0, True)
    assert (elsewhere.returncode, "needs Linux" in elsewhere.stdout) == (1, True)
