"""The contract of `check` and `grade`, through the command itself."""

import json
import subprocess
import sys

import pytest
from classes import read_csv
from support import ROOT, example, rlgrade, without_measurements, write_tree


def test_help_loads_no_numpy():
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import grader.__main__"
    done = subprocess.run([sys.executable, "-c", listing, "--help"], capture_output=True, text=True)
    assert "gradebook" in done.stdout and "grader.cli.main" in done.stdout.split()
    assert "numpy" not in done.stdout.split()


@pytest.mark.parametrize(
    ("student", "code"), [("ada_example", 0), ("cleo_offbyone", 1), ("fay_broken", 1), ("nobody", 2)]
)
def test_the_exit_code_of_check(student, code):
    done = rlgrade("check", ROOT / "submissions_example/bandits" / student)
    assert done.returncode == code
    assert "Traceback" not in done.stdout + done.stderr


def test_code_that_seeds_nothing_gets_the_same_result_with_any_jobs(tmp_path):
    unseeded = example("bandits/wrong/epsilon_too_high.py").replace("np.random.randint", "rng.integers")
    unseeded += "\nrng = np.random.default_rng()\n"
    files = {"bandits/007/a.py": unseeded, "bandits@2020/Dvořák, Jan/a.py": example("bandits/solution.py")}
    write_tree(tmp_path / "class", files)
    results = []
    for jobs, secret in [(1, "one"), (3, "one"), (2, "two")]:
        assert (
            rlgrade("grade", "class", f"--out={jobs}", f"--jobs={jobs}", cwd=tmp_path, RLGRADE_SECRET=secret).returncode
            == 0
        )
        results.append(list(map(without_measurements, json.loads((tmp_path / f"{jobs}/results.json").read_bytes()))))
    assert results[0] == results[1] != results[2]
    rows = [
        (row["student"], row["points"], row["max_points"], row["status"]) for row in read_csv(tmp_path / "1/grades.csv")
    ]
    assert rows == [("007", "2", "3", "partial"), ("Dvořák, Jan", "4", "4", "passed")]


@pytest.mark.skipif(sys.platform != "linux", reason="the folder is found by Linux's rules")
def test_a_secret_is_made_once_and_kept_private(tmp_path):
    write_tree(tmp_path, {"class/ada/bandits.py": example("bandits/solution.py")})
    runs = [rlgrade("grade", "class", cwd=tmp_path, RLGRADE_SECRET="", XDG_CONFIG_HOME=str(tmp_path)) for _ in range(2)]
    assert ["Ran 1 of 1" in runs[0].stdout, "Ran 0 of 1" in runs[1].stdout] == [True, True]
    assert (tmp_path / "rlgrade/secret").stat().st_mode & 0o077 == 0
