"""The ways to install the project itself."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT, example, write_tree
from venvs import environment_with_dependencies, run_in

from grader.authoring.packing.wheel import build_wheel


def built_wheel(project):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "."], cwd=project, check=True)
    return next(project.glob("rlgrade-*.whl"))


def git_url(project):
    commit = "git init -q && git add . && git -c user.name=Test -c user.email=test@example.org commit -qm All"
    subprocess.run(commit, shell=True, cwd=project, check=True)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_an_install_grades_outside_the_checkout(tmp_path, package):
    project = tmp_path / "project"
    for folder in ("grader", "reference", "assignments"):
        shutil.copytree(ROOT / folder, project / folder, ignore=shutil.ignore_patterns("__pycache__"))
    write_tree(project, {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md", ".gitignore")})
    environment = environment_with_dependencies(tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", package(project)], check=True)
    shutil.rmtree(project)

    home = write_tree(tmp_path / "home", {"bandits.py": example("bandits/wrong/ignores_alpha.py")})
    checked = run_in(environment, "rlgrade check bandits.py --format json -j 1", home)
    report = json.loads(checked.stdout)
    assert checked.returncode == 1 and 0 < report["points"] < report["maxPoints"]
    assert "ignores_alpha" in [result["diagnosisName"] for result in report["testResults"]]

    # Here the solutions lie inside the `grader` package, and must still stay out of a handout.
    assert run_in(environment, "rlgrade handout bandits --out handout", home).returncode == 0
    [checker] = (home / "handout/.rlgrade").glob("*.whl")
    assert not [name for name in zipfile.ZipFile(checker).namelist() if "bundled" in name or "solution" in name]
    assert run_in(environment, "rlgrade handout bandits --with-reference --out study", home).returncode == 0
    name, wheel = build_wheel()
    assert (home / "study/.rlgrade" / name).read_bytes() == wheel
