"""docs/api.md is made from the docstrings of grader.api. After adding or removing a name, run `make docs`."""

import re
import runpy
import subprocess
import sys

import pytest
from support import ROOT

from grader import api


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "docs/make_api.py"))


def test_every_name_has_a_docstring(script):
    """That of a variable is a text on the line after it."""
    documented = {entry.name for entry in script["entries"]() if entry.docstring}
    assert sorted(set(api.__all__) - documented) == []


def test_the_page_has_every_name_and_no_other(script):
    for page in (script["page"](), script["PAGE"].read_text(encoding="utf-8")):
        assert sorted(re.findall(r"^### `(\w+)`$", page, re.MULTILINE)) == sorted(api.__all__), "Run `make docs`."


def test_a_name_is_loaded_only_when_it_is_asked_for():
    code = "import sys; from grader.api import check, Wrong; print({'gymnasium', 'hypothesis'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
