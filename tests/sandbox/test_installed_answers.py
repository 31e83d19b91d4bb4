"""Where rlgrade is installed, its answers lie among the packages that student code may read."""

import json
import subprocess
import sys

import pytest
from support import write_tree
from venvs import environment_with_dependencies, packages_of

from grader.own_code import code_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

ANSWERS = ["reference", "reference/mistakes", "grader/audit", "grader/bundled/bandits", "grader/authoring/scaffold"]
READS = """
def main(folders):
    read = []
    for folder in folders:
        try:
            read.append(open(folder + "/canary").read())
        except PermissionError:
            pass
    return read
"""


def test_they_cannot_be_read(tmp_path, make_assignment):
    packages = packages_of(environment_with_dependencies(tmp_path / "venv"))
    folders = [*ANSWERS, "grader/sandbox", "another_package"]
    write_tree(packages, code_files() | {f"{folder}/canary": folder for folder in folders})
    paths = [str(packages / folder) for folder in folders]
    assignment = make_assignment(f'@check\ndef looks(test): test.note(str(test.student.call("main", {paths})))')
    write_tree(tmp_path, {"work/a.py": READS})
    command = [tmp_path / "venv/bin/python", "-P", "-m", "grader", "check", "work", "-a", assignment, "--format=json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(done.stdout)["testResults"][0]["message"] == str(folders[-2:]), done.stderr
