"""New virtual environments, outside the checkout."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement


def run_in(environment, command, cwd, **variables):
    """Runs a shell command as it would run after activating `environment`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}
    activated = {"PATH": f"{environment / 'bin'}:{os.environ['PATH']}", "PIP_COMPILE": "false"}
    return subprocess.run(
        ["bash", "-ec", command], cwd=cwd, env=inherited | activated | variables, capture_output=True, encoding="utf-8"
    )


def skip_unless_it_starts(sandbox_command):
    """Another sandbox may be missing, or may need rights that this machine does not give."""
    program = sandbox_command[0]
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")
    tried = subprocess.run([*sandbox_command, "/bin/true"], capture_output=True, text=True, timeout=60)
    if tried.returncode:
        pytest.skip(f"{program} cannot start here: {tried.stderr}")


def packages_of(environment):
    return next(environment.glob("lib/python*/site-packages"))


def environment_with_dependencies(folder, python=sys.executable):
    """Holds what rlgrade declares that it needs, and nothing else. Linking our copies is far quicker than pip."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    packages = packages_of(folder)
    for distribution in map(metadata.distribution, _needed_by("rlgrade")):
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            source = Path(distribution.locate_file(name))
            if source.is_dir():
                shutil.copytree(source, packages / name, copy_function=_link, dirs_exist_ok=True)
            else:
                _link(source, packages / name)
    return folder


def _needed_by(name):
    wanted = map(Requirement, metadata.requires(name) or [])
    names = {each.name.lower() for each in wanted if not each.marker or each.marker.evaluate({"extra": ""})}
    return names.union(*map(_needed_by, names))


def _link(source, target):
    if not os.path.exists(target):
        try:
            os.link(source, target)
        except OSError:  # another file system
            shutil.copy2(source, target)
