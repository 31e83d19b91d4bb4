import subprocess
import sys

from grader.assignment.catalogue import bundled_names


def test_list_shows_the_catalogue_without_loading_it():
    code = "import sys; from grader.cli.main import run; sys.exit(run(['list']) or 'numpy' in sys.modules)"
    output = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, check=True).stdout.decode()
    rows = {line.split()[0]: line.split() for line in output.splitlines() if line.strip()}
    assert rows.keys() >= set(bundled_names())
    assert " ".join(rows["bandits"]) == "bandits ε-greedy bandits 3 @2020 (4), @2021 (3)"
