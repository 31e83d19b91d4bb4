import subprocess
import sys

from support import ROOT


def accuracy(*arguments):
    command = [sys.executable, "-X", "utf8", ROOT / "benchmarks/accuracy.py", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_small_run_prints_its_tables():
    run = accuracy("false-fails", "budget", "power", "diagnosis", "--scale=0.01", "-a", "nonstationary_bandits", "-j1")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "ours and model-labelled" in run.stdout
    assert "| nonstationary_bandits | 3 | 3 | 0 |" in run.stdout
    assert run.stdout.count("Met.") == 4


def test_an_unknown_part_is_named():
    run = accuracy("speed")
    assert run.returncode == 2
    assert "there is no part 'speed'" in run.stderr
