"""docs/authoring.md, run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
from support import ROOT, example, write_tree

from grader.assignment.loading import find_assignment
from grader.assignment.spec import Spec
from grader.assignment.spec import TestSettings as Settings

PAGE = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")


def blocks(heading, page=PAGE):
    """The code under a heading, as (the file name above it, its language, its text)."""
    section = page.partition(f"# {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"^(?:`(\S+)`\n\n)?```(\w+)\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)


def test_the_tutorial_runs_as_written(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {name: value for name, value in os.environ.items() if name != "RLGRADE_SECRET"} | {"PATH": path}
    printed = ""
    for name, language, text in blocks("Tutorial: tic-tac-toe"):
        if name:
            write_tree(tmp_path, {name: text})
        elif language == "sh":
            done = subprocess.run(
                ["sh", "-ec", text], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
            )
            assert done.returncode == 0, done.stdout + done.stderr
            printed = done.stdout
        else:
            assert [
                line for line in text.splitlines() if line.split() not in map(str.split, printed.splitlines())
            ] == []
    assert (tmp_path / "handout" / "tic_tac_toe.py").is_file()
    written = [(tmp_path / "tic_tac_toe" / name).read_text() for name in ("checks.py", "assignment.toml")]
    assert len("".join(written).splitlines()) < 60


def test_the_extension_loads(tmp_path):
    [(_, _, toml)] = blocks("Extending an assignment")
    assignment = find_assignment(str(write_tree(tmp_path, {"assignment.toml": toml})))
    assert (assignment.spec.points, assignment.spec.options["threshold"], len(assignment.tests)) == (10, 450, 5)


def test_the_pytest_file_grades(make_assignment, grade_code):
    [(_, _, tests)] = blocks("pytest files", (ROOT / "docs" / "checks.md").read_text(encoding="utf-8"))
    folder = make_assignment("", 'entry = "discounted_return"', points=3, test_it=tests)
    assert grade_code(folder, example("rl_basics/solution.py")).points == 3
    assert grade_code(folder, "def discounted_return(rewards, gamma): return 3").points == 2


def test_every_key_is_described():
    keys = [f"tests.NAME.{key}" for key in Settings.__struct_fields__]
    for field in msgspec.structs.fields(Spec):
        keys += [f"{field.name}.{key}" for key in getattr(field.type, "__struct_fields__", ())] or [field.name]
    assert [key for key in keys if not re.search(rf"^\| `{key}[`.]", PAGE, re.MULTILINE)] == []
