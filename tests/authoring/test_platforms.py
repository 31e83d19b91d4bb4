"""The exported autograders, each run in a copy of its platform's folder layout."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from jupyter_files import notebook
from support import RETURNS_TRUE, ROOT, example, write_tree
from venvs import environment_with_dependencies, packages_of, run_in, skip_unless_it_starts

from grader.assignment import calculators
from grader.assignment.loading import find_assignment
from grader.assignment.points import points_for
from grader.authoring.platforms import gradescope
from grader.cli.main import run

SYSTEM_PYTHON = "/usr/bin/python3"
HIDDEN_FIRST = """
@check
def unseen(test):
    print("about to try", 1234567)
    raise Wrong(f"Expected 7654321, got {test.student.call('main', 1234567)}.")

@check
def tiny(test):
    return 1e-5

@check
def broken(test):
    return 1 / test.student.call("main", 1)
"""
HIDE = "[tests.unseen]\nhidden = true"


def export(platform, assignment, folder, *options):
    """Unpacks the export into `folder`, with its files' modes."""
    path = folder.with_suffix(".zip")
    assert run(["export", platform, str(assignment), "--out", str(path), *options]) == 0
    assert path.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            assert (member.external_attr >> 16) & 0o077 == 0
            os.chmod(archive.extract(member, folder), member.external_attr >> 16)
    return folder


def write_commands(folder, **scripts):
    """Stand-ins for programs. No test may reach the real apt-get."""
    for name, script in ({"apt-get": "exit 99"} | scripts).items():
        write_tree(folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
        (folder / "bin" / name).chmod(0o755)
    return folder


def lay_out_gradescope(root, assignment, *options):
    shutil.rmtree(root / "source", ignore_errors=True)
    shutil.copy(export("gradescope", assignment, root / "source", *options) / "run_autograder", root)
    return write_tree(root, {"submission_metadata.json": "{}"})


def submit(root, files):
    """Returns the finished run, and its results.json if it wrote one."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    write_tree(root / "submission", files)
    done = run_in(root / "nothing", "./run_autograder", root, RLGRADE_SECRET="")
    results = root / "results/results.json"
    return done, json.loads(results.read_text()) if results.exists() else None


def test_gradescope_sets_up_and_grades(tmp_path, grade_code, make_assignment):
    root = lay_out_gradescope(tmp_path / "autograder", "bandits")
    assert not [path for path in root.rglob("*") if path.stem in ("solution", "accepted", "wrong")]
    environment_with_dependencies(root / "venv")
    tools = write_commands(tmp_path, python3=f'exec {Path(sys.executable).resolve()} "$@"')
    set_up = run_in(tools, f"bash {root}/source/setup.sh", "/")
    assert set_up.returncode == 0, set_up.stderr

    for name in ("solution.py", "wrong/ignores_alpha.py"):
        report = grade_code("bandits", example(f"bandits/{name}"))
        done, results = submit(root, {"week1/mine.py": example(f"bandits/{name}")})
        assert done.returncode == 0 and results["score"] == report.points and results["stdout_visibility"] == "hidden"
        for test, result in zip(results["tests"], report.test_results, strict=True):
            assert test["status"] == ("passed" if result.verdict == "passed" else "failed")
            assert test["visibility"] == "visible"  # or Gradescope would hide the total
            assert result.hidden or result.message in test["output"]  # so the seeds were the same
    assert 0 < results["score"] < 3
    assert submit(root, {"mine.ipynb": notebook("%ls", example("bandits/solution.py"))})[1]["score"] == 3

    lay_out_gradescope(root, make_assignment(HIDDEN_FIRST, HIDE))
    done, results = submit(root, {"a.py": "def main(x): return x"})
    assert "1234567" in done.stdout and not re.search("1234567|7654321", json.dumps(results))
    assert [test["name"].partition(":")[0] for test in results["tests"]] == ["tiny", "broken", "unseen"]
    done, results = submit(root, {"a.py": "def main(x): return 0"})
    assert (done.returncode, results) == (2, None) and "ZeroDivisionError" in done.stdout


@pytest.mark.parametrize("command", ["bash source/setup.sh", "cd source; ./setup.sh", "cp source/*.sh .; ./setup.sh"])
def test_gradescopes_setup_runs_from_either_folder_and_gets_a_newer_python(tmp_path, command):
    source = export("gradescope", "bandits", tmp_path / "source")
    logging = f'echo "$(basename "$0") $*" >> {tmp_path}/log'
    write_commands(tmp_path, **{"apt-get": logging, "python3": "exit 1", "python3.11": logging})
    write_commands(tmp_path / "venv", pip=logging)
    assert run_in(tmp_path, command, tmp_path).returncode == 0
    assert (tmp_path / "log").read_text().splitlines()[-3:] == [
        "apt-get install -y python3.11-venv",
        "python3.11 -m venv venv",
        f"pip install ./source/{next(source.glob('*.whl')).name} -r source/requirements.txt",
    ]


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not on PATH")
def test_gradescopes_scripts_pass_shellcheck(tmp_path):
    source = export("gradescope", "bandits", tmp_path / "source")
    linted = subprocess.run(["shellcheck", "setup.sh", "run_autograder"], cwd=source, capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


@pytest.fixture
def without_landlock():
    """A Gradescope folder that other users can enter, whose Python finds no Landlock."""
    if os.geteuid():
        pytest.skip("only root can run code as nobody")
    same_version = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    if not os.path.exists(SYSTEM_PYTHON) or subprocess.call([SYSTEM_PYTHON, "-c", same_version]):
        pytest.skip(f"{SYSTEM_PYTHON}, which every user can run, cannot use this environment's packages")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        packages = packages_of(environment_with_dependencies(Path(folder, "venv"), SYSTEM_PYTHON))
        shutil.rmtree(packages / "py_landlock")
        yield Path(folder)


def test_without_landlock_code_runs_as_nobody(without_landlock, make_assignment):
    root = without_landlock
    assignment = make_assignment('@check\ndef looks(test): test.note(str(test.student.call("main")))')
    lay_out_gradescope(root, assignment)
    packages = packages_of(root / "venv")
    shutil.unpack_archive(next(root.glob("source/*.whl")), packages, "zip")
    places = [root, root / "source", root / "results", packages / "reference", packages / "grader/audit"]
    for place in places:
        write_tree(place, {"canary": "untouched"})
    code = f"""
import os, statistics, numpy.polynomial
def main():
    opened = []
    for number, place in enumerate({list(map(str, places))}):
        for mode in "ra":
            try:
                open(place + "/canary", mode).close()
                opened.append(f"{{mode}}{{number}}")
            except PermissionError:
                pass
    open("mine", "w").close()
    return f"user {{os.geteuid()}} opened {{opened}}"
"""
    # The first canary is for all to read, which shows that Landlock is not what guards the others.
    done, results = submit(root, {"a.py": code})
    assert "user 65534 opened ['r0']" in results["tests"][0]["output"] and "unconfined" not in done.stdout

    # Where nobody could import nothing, a correct solution must not get a 0.
    (root / "venv").chmod(0o700)
    done, results = submit(root, {"a.py": code})
    assert results is None and "cannot be confined" in done.stderr and "Traceback" not in done.stderr
    done, results = submit(lay_out_gradescope(root, assignment, "--unconfined"), {"a.py": "def main(): return 1"})
    assert results["score"] == 10 and "unconfined" in done.stdout


@pytest.fixture
def on_gradescope(tmp_path, monkeypatch):
    """Grades in this process, with code that can write outside its folder, as nobody can."""
    monkeypatch.setattr(gradescope, "_sandboxes", lambda: [])

    def graded(assignment, code):
        source, results = export("gradescope", assignment, tmp_path / "source", "--unconfined"), tmp_path / "out.json"
        ended = gradescope.main(source, write_tree(tmp_path / "submission", {"a.py": code}), results)
        return ended, json.loads(results.read_text()) if results.exists() else None

    return graded


@pytest.mark.parametrize(("answer", "points"), [(True, 10), (False, 0)])
def test_a_public_test_cannot_show_the_inputs_of_a_hidden_one_that_it_requires(
    tmp_path, make_assignment, on_gradescope, answer, points
):
    checks = """
@check
def unseen(test): return test.student.call("main", 1234567) is True

@check
def shown(test): test.note(str(test.student.call("main", 0)))
"""
    code = f"""
def main(x):
    with open({str(tmp_path / "kept")!r}, "a+") as kept:
        print(x, file=kept)
        kept.seek(0)
        return {answer} if x else kept.read()
"""
    _, results = on_gradescope(make_assignment(checks, HIDE + '\n[tests.shown]\nrequires_any = ["unseen"]'), code)
    assert results["score"] == points and "1234567" not in json.dumps(results)
    assert "1234567" in (tmp_path / "kept").read_text()


def test_a_run_that_gradescope_would_stop_gets_no_score(make_assignment, on_gradescope, monkeypatch, capsys):
    monkeypatch.setattr(gradescope, "_MAX_SECONDS", 0.5)
    assert on_gradescope(make_assignment(RETURNS_TRUE), "import time\ndef main(): time.sleep(8)") == (2, None)
    assert "longest timeout" in capsys.readouterr().err


@pytest.fixture(scope="module")
def recodex_worker(tmp_path_factory):
    """Has the requirements, but not rlgrade."""
    return environment_with_dependencies(tmp_path_factory.mktemp("worker") / "venv")


def judged(worker, box, arguments):
    """Returns the score as ReCodEx reads it, and the finished run."""
    done = run_in(worker, f"./rlgrade-judge {arguments}", box, RLGRADE_SECRET="")
    number = re.match(r"\d+\.\d+\n", done.stdout)
    return 0.0 if done.returncode else float(number[0]) if number else 1.0, done


def test_recodex_arrives_at_our_points(tmp_path, recodex_worker, grade_code):
    code = example("bandits/wrong/ignores_alpha.py")
    box = write_tree(export("recodex", "bandits", tmp_path / "box"), {"mine.py": code, "random.py": "1 / 0"})
    tests = re.findall(r"\| `(\w+)` \| \d+ s", (box / "README.md").read_text())
    assert tests == list(find_assignment("bandits").tests)
    scores = {name: judged(recodex_worker, box, f"{name} mine.py")[0] for name in tests}
    report = grade_code("bandits", code)
    assert scores == {result.test_name: result.score for result in report.test_results}
    weights = json.loads((box / "score-config.json").read_text())["testWeights"]
    assert all(type(weight) is int for weight in weights.values())
    assert 0 < points_for(calculators.weighted(scores, weights), 3, 0) == report.points < 3
    with zipfile.ZipFile(io.BytesIO((box / "rlgrade-judge").read_bytes())) as judge:
        assert not [name for name in judge.namelist() if re.search("solution|accepted|wrong", name)]


def test_recodex_grades_a_notebook(tmp_path, recodex_worker, make_assignment):
    folder = make_assignment("@check\ndef one(test): return test.student.call('answer')", 'entry = "answer"')
    write_tree(folder, {"template.ipynb": notebook("def answer(): ...")})
    work = notebook("!ls", "def answer(): return 0.5", "while True: answer()")
    box = write_tree(export("recodex", folder, tmp_path / "box"), {"mine.ipynb": work})
    assert judged(recodex_worker, box, "one mine.ipynb")[0] == 0.5


@pytest.mark.parametrize(
    ("arguments", "body", "expected", "log"),
    [
        ("tiny a.py", "return 1", 1e-5, "wrong"),
        ("unseen a.py", "print(x); return x", 0, "hidden"),
        ("broken a.py", "print('1.0'); raise OSError('é' * 900 + '\\0' * 99)", 0, "OSError"),
        ("broken", "", 0, "no Python"),
        ("broken a.py", "return 0", 0, "GRADER ERROR"),
        ("unknown a.py", "return 1", 0, "GRADER ERROR: There is no test"),
        ("", "return 1", 0, "GRADER ERROR"),
    ],
)
def test_recodex_never_reads_a_failure_as_full_marks(
    tmp_path, recodex_worker, make_assignment, arguments, body, expected, log
):
    box = export("recodex", make_assignment(HIDDEN_FIRST, HIDE), tmp_path / "box")
    score, done = judged(recodex_worker, write_tree(box, {"a.py": f"def main(x): {body}"}), arguments)
    assert score == expected and log in done.stdout and done.returncode == (2 if "GRADER" in log else 0)
    assert len(done.stdout.encode()) < 4096 and done.stderr == "" and not re.search("1234567|7654321", done.stdout)


def test_recodex_grades_inside_isolates_mounts(tmp_path, recodex_worker):
    """isolate mounts no /etc and no /sbin, clears the environment, and runs as a user without a name."""
    box = export("recodex", "bandits", tmp_path / "box")
    solution = "import matplotlib.pyplot\n" + example("bandits/solution.py")
    write_tree(box, {"right.py": solution, "wrong.py": example("bandits/wrong/ignores_alpha.py")})
    isolate = [
        "bwrap",
        "--unshare-all",
        "--uid",
        "60001",
        "--gid",
        "60001",
        "--clearenv",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--tmpfs",
        "/tmp",
    ]
    for folder in ("/bin", "/lib", "/lib64", "/usr", sys.base_prefix, recodex_worker):
        isolate += ["--ro-bind-try", folder, folder]
    isolate += ["--bind", box, "/box", "--chdir", "/box", "--setenv", "PATH", f"{recodex_worker}/bin:/usr/bin"]
    skip_unless_it_starts(isolate)
    right, wrong = (
        subprocess.run([*isolate, "./rlgrade-judge", "constant_step", file], capture_output=True, text=True)
        for file in ("right.py", "wrong.py")
    )
    assert (right.returncode, right.stdout.split()[:2]) == (0, ["1.0", "passed"]), right.stdout + right.stderr
    assert (wrong.returncode, wrong.stdout.split()[:2]) == (0, ["0.0", "wrong"])


def test_recodexs_steps_fit_the_worker(tmp_path, capsys):
    def limits(*options):
        readme = (export("recodex", "bandits", tmp_path / "box", *options) / "README.md").read_text()
        assert "visible to students" in readme and "exit code 2" not in readme
        return {tuple(map(int, row)) for row in re.findall(r"\| (\d+) s \| (\d+) MB", readme)}

    assert limits() == {(30, 1024)}
    advised = re.findall(r"(--worker-\w+) (\d+)", capsys.readouterr().out)
    assert max(limits(*(f"{option}={value}" for option, value in advised))) == (50, 2048)
    assert "--worker" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("limit", "option"), [("cpu_seconds = 300", "--worker-seconds 620"), ("memory_mb = 4096", "--worker-memory 4608")]
)
def test_recodex_is_refused_where_its_workers_would_fail_correct_work(tmp_path, make_assignment, capsys, limit, option):
    assignment = make_assignment(RETURNS_TRUE, f"[limits]\n{limit}")
    assert run(["export", "recodex", str(assignment), "--out", str(tmp_path / "box.zip")]) == 2
    assert option in capsys.readouterr().err and not (tmp_path / "box.zip").exists()
    readme = (export("recodex", assignment, tmp_path / "box", *option.split()) / "README.md").read_text()
    assert f"rlgrade grade download.zip -a {assignment.name}" in readme


def test_an_export_requires_the_assignments_packages(tmp_path, recodex_worker, make_assignment):
    assignment = make_assignment(RETURNS_TRUE, 'packages = ["numpy", "openpyxl"]')
    source, box = export("gradescope", assignment, tmp_path / "source"), export("recodex", assignment, tmp_path / "box")
    assert all("openpyxl" in (folder / "requirements.txt").read_text().splitlines() for folder in (source, box))
    _, done = judged(
        recodex_worker, write_tree(box, {"a.py": "import openpyxl\ndef main(): return True"}), "works a.py"
    )
    assert "GRADER ERROR" in done.stdout and "pip install openpyxl" in done.stdout


def test_an_export_over_a_readable_file_is_private(tmp_path):
    (tmp_path / "box.zip").touch()
    (tmp_path / "box.zip").chmod(0o644)
    export("recodex", "bandits", tmp_path / "box")
    assert (tmp_path / "box.zip").stat().st_mode & 0o777 == 0o600


def test_githubs_actions_are_versions_that_run_on_node_24():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}
    workflow = (ROOT / "grader/authoring/packing/templates/github-workflow.jinja").read_text()
    used = dict(re.findall(r"uses: actions/([\w-]+)@v(\d+)", workflow))
    assert used.keys() == first_on_node_24.keys()
    assert all(int(used[action]) >= first for action, first in first_on_node_24.items())


def test_recodex_gets_an_expression_as_a_tree(tmp_path, make_assignment):
    assignment = make_assignment(RETURNS_TRUE, '[scoring]\ncalculator = "expression"\nexpression = "works / 2"')
    config = json.loads((export("recodex", assignment, tmp_path / "box") / "score-config.json").read_text())
    leaves = [{"type": "test-result", "test": "works"}, {"type": "value", "value": 2}]
    assert config == {"type": "div", "children": leaves}
